#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "shapedex/recipe.h"

namespace shapedex {

struct Check {
  std::string subject;  ///< A back end, or a part of an index.
  std::string test;
  double worst = 0;
  double limit = 0;
  std::string where;  ///< The model or file that gave the worst.

  [[nodiscard]] bool passed() const { return worst <= limit; }
};

struct Verification {
  std::vector<Check> checks;
  std::size_t models = 0;
  std::size_t skipped = 0;
};

/// Checks the tuned back ends against the float64 direct sum and the IFGT, on at most `sample` of
/// the meshes, evenly spread. Device::kAuto takes every back end that this machine has.
Verification verify_meshes(std::span<const std::filesystem::path> paths, const Recipe& recipe,
                           std::size_t sample, const Options& options = {});

/// Checks an index's catalogue and segments and, if they are sound, the back ends on its meshes.
Verification verify_index(const std::filesystem::path& folder, std::size_t sample,
                          const Options& options = {});

}  // namespace shapedex
