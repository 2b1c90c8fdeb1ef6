// Search among models of about a query's size. Queries of like sizes are compared as one band with
// just the models that any of them may find.
#pragma once

#include "host/search/comparison.h"
#include "host/search/sieve.h"

namespace shapedex {

using Rankings = std::vector<std::vector<kernels::Hit>>;

class SizeSearch {
 public:
  /// `columns` are all entries of the index, of which only `candidates` are searched. `sides` has
  /// every entry's. There is a sieve for each of `rows`, and `chosen` are those to search for.
  SizeSearch(const Columns& columns, std::span<const std::uint32_t> candidates,
             std::span<const BoxSides> sides, ModelList rows, std::span<const Sieve> sieves,
             std::vector<std::uint32_t> chosen);

  /// About what share of all pairs of chosen rows and candidates it would compare.
  [[nodiscard]] double work_share() const;
  /// Fills the chosen rows' lists.
  void run(std::size_t k, Rankings& lists, Call& call) const;

 private:
  struct Band {
    std::span<const std::uint32_t> rows;
    SideRange sides;
  };

  void split(std::span<std::uint32_t> rows);
  std::uint64_t search(const Band& band, std::size_t k, Rankings& lists, Call& call) const;

  const Columns* columns_;
  std::span<const std::uint32_t> candidates_;
  std::span<const BoxSides> sides_;
  ModelList rows_;
  std::span<const Sieve> sieves_;
  std::vector<std::uint32_t> chosen_;
  std::vector<Band> bands_;
};

/// Evenly spaced ones, enough to tell a share roughly.
std::vector<std::uint32_t> spaced_sample(std::span<const std::uint32_t> entries);

}  // namespace shapedex
