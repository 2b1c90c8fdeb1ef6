#pragma once

#include <memory>
#include <string>
#include <vector>

#include "host/descriptor/encoder.h"
#include "shapedex/verify.h"

namespace shapedex {

/// Holds tuned back ends against the references, a mesh at a time, and keeps the worst of each
/// test.
class BackendChecker {
 public:
  BackendChecker(const Encoder& encoder, std::vector<kernels::Backend*> tuned);

  void add(const std::string& name, const PreparedMesh& mesh);
  /// Also compares the meshes so far with each other.
  std::vector<Check> finish();

 private:
  void record(const std::string& subject, const std::string& test, double limit, double value,
              const std::string& where);
  void check_sums(const std::string& name, const kernels::Sources& sources,
                  const kernels::Grid& grid, std::span<const double> exact);

  const Encoder* encoder_;
  std::vector<kernels::Backend*> tuned_;
  std::unique_ptr<kernels::Backend> direct_;
  std::unique_ptr<kernels::Backend> ifgt_;
  std::vector<std::string> names_;
  std::vector<Record> records_;
  std::vector<std::vector<ExactValues>> exact_;  // [channel][model]
  std::vector<Check> checks_;
};

}  // namespace shapedex
