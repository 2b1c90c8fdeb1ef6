#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "host/store/snapshot.h"
#include "shapedex/search.h"

namespace shapedex {

/// Of an oriented box, in millimetres, longest first.
using BoxSides = std::array<float, 3>;

BoxSides sides_of(const Size& size, double assumed_metres_per_unit);

/// Throws the UsageError for a model whose size is needed but not stored.
[[noreturn]] void refuse_unmeasured(std::string_view name);

/// The boxes that are within a share of one or more others.
struct SideRange {
  BoxSides least, most;

  static SideRange around(const BoxSides& sides, double share);
  void widen_to(const SideRange& other);

  [[nodiscard]] bool holds(const BoxSides& sides) const {
    return sides[0] >= least[0] && sides[0] <= most[0] && sides[1] >= least[1] &&
           sides[1] <= most[1] && sides[2] >= least[2] && sides[2] <= most[2];
  }
};

/// Which entries of an index pass the part of a Filter that is the same for all queries. Globs take
/// longer than a distance does, so they are tried only on the entries that are asked about. It may
/// be used from several threads at once.
class ModelFilter {
 public:
  /// Throws a UsageError for a folder that holds no model, and for sizes that are not stored.
  ModelFilter(const Snapshot& snapshot, const Filter& filter, double assumed_metres_per_unit);

  [[nodiscard]] bool passes(std::uint32_t entry) const;
  /// Those that pass. Unless `is_exact`, they are not tried against the globs.
  [[nodiscard]] std::vector<std::uint32_t> entries(bool is_exact) const;

 private:
  enum Verdict : std::uint8_t { kFails, kPasses, kUntried };

  bool add_under(std::string_view name);
  void add_folder(const std::string& folder);
  void require_sizes() const;

  const Listing* listing_;
  Selection exclusions_;
  std::vector<bool> is_candidate_;
  mutable std::vector<Verdict> verdicts_;  // Of the globs, if there are any.
};

}  // namespace shapedex
