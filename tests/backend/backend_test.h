// One suite for every back end. Each test program supplies its own list of them.
#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host/mesh/prepare.h"
#include "kernels/backend.h"
#include "shapedex/options.h"
#include "tools/shapes/edits.h"

namespace shapedex::testing {

struct BackendCase {
  std::string name;
  std::function<std::unique_ptr<kernels::Backend>()> make;
  std::optional<Device> device;  ///< That makes the public API use this back end, if one does.

  friend std::ostream& operator<<(std::ostream& out, const BackendCase& backend) {
    return out << backend.name;
  }
};

std::vector<BackendCase> backend_cases();

class Backend : public ::testing::TestWithParam<BackendCase> {
 protected:
  void SetUp() override;

  std::unique_ptr<kernels::Backend> backend;
};

/// Prepared meshes, and the views that a back end takes.
struct Batch {
  explicit Batch(std::vector<RawMesh> raw);

  std::vector<PreparedMesh> meshes;
  std::vector<kernels::MeshView> views;
};

}  // namespace shapedex::testing
