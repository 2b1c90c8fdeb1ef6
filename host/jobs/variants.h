// A table's cases and sweeps, multiplied out.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "host/jobs/document.h"

namespace shapedex::jobs {

/// The keys and values that tell a variant from the others of its table.
using Settings = std::vector<std::pair<std::string, std::string>>;

struct Variant {
  Node table;  ///< Flat: a key inside another is joined to it by a dot.
  Settings settings;
};

inline constexpr std::size_t kMostVariants = 10'000;

std::vector<Variant> variants_of(const Node& table);

/// "R,T l1 seed=3 rerank": a word stands for itself, a number keeps its key, and a flag shows if it
/// is set or there is nothing else to say.
std::string label_of(const Settings& settings);

}  // namespace shapedex::jobs
