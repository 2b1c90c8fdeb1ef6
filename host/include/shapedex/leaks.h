// Which models of a test set are also in a training set.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "shapedex/duplicates.h"

namespace shapedex {

/// A test model whose nearest training model is unusually near, though no pair joins them.
struct Suspect {
  std::uint32_t test, train;
  float distance;
  float next_distance;  ///< To the nearest training model of another shape.
};

/// Test models, each in one list at most. Those whose files could not be judged are in none.
struct Leaks {
  std::vector<std::uint32_t> copies;  ///< At any size and of either hand.
  std::vector<std::uint32_t> changed;
  std::vector<Suspect> suspects;
  std::vector<std::uint32_t> clean;

  /// "3 of 200 test models have a copy, 2 more a changed version", and what else there is.
  [[nodiscard]] std::string summary(std::size_t test_models) const;
};

/// `found` is what `find_duplicates` gave for the test set against the training set.
Leaks find_leaks(const Index& test, const Duplicates& found, const Options& options = {});

/// Writes clean.txt and suspects.csv. Replaces only an earlier leak check.
void write_leaks(const Index& test, const Index& train, const Leaks& leaks,
                 const std::filesystem::path& folder);
/// Throws now if `write_leaks` would refuse the folder.
void check_leaks_destination(const std::filesystem::path& folder);

}  // namespace shapedex
