// Whether a matrix's values fall or rise with likeness, as far as the matrix itself shows.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace shapedex {

enum class Orientation { kUnclear, kDistances, kSimilarities };
using RowOf = std::function<std::vector<float>(std::size_t)>;

/// Reads about a hundred rows. `self_columns` has each row's own column, or kNotATarget.
/// `row_of_column` gives the row of a column's model, and is empty unless the columns have rows.
Orientation orientation_of(std::span<const std::uint32_t> self_columns, const RowOf& row,
                           const RowOf& row_of_column);

}  // namespace shapedex
