// Approximate search. Some of the models are pivots, every model lies in the cell of its nearest
// pivot, and a query is compared with the cells whose pivots are near it. All of that goes by the
// true distance, in tiles. A graph would compare fewer pairs, but at five times the cost.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "host/search/comparison.h"

namespace shapedex {

/// How widely a search looks. The default is everywhere.
struct Probing {
  /// A query probes the cells whose pivots are within this many times its scale, which is the
  /// distance to its fourth nearest pivot. At least 1.
  float ratio = std::numeric_limits<float>::infinity();
  /// The queries are columns, and each also meets every column that probes its cell. That comes
  /// free with a symmetric distance, and halves the pairs that a given recall takes.
  bool is_mutual = false;

  [[nodiscard]] bool is_exact() const { return ratio == std::numeric_limits<float>::infinity(); }
};

/// At most `count` places, one from each equal part of a list. Always the same for one seed.
std::vector<std::uint32_t> sample_of(std::size_t size, std::size_t count, std::uint64_t seed);

/// It works on the CPU, and several calls may use it at once. What a row finds depends on neither
/// the other rows, the threads nor the memory.
class CellIndex {
 public:
  /// There must be a column. Throws a UsageError if it would not fit in the engine's memory.
  CellIndex(Columns columns, Call& call);

  static std::size_t pivots_for(std::size_t columns);

  /// The least ratio at which one row would find each of some columns.
  std::vector<float> ratios_to_find(ModelList row, std::span<const std::uint32_t> columns,
                                    bool is_mutual, Call& call) const;
  /// How many pairs a search would compare for these rows, pivots included.
  std::uint64_t pairs_for(ModelList rows, std::size_t k, float ratio, Call& call) const;

  /// The most rows to search at once.
  [[nodiscard]] std::size_t band_rows(std::size_t k, Probing probing, const Call& call) const;
  /// For a band of the rows, the `k` nearest of the columns that each meets, which may be fewer.
  /// If it is mutual, `rows` must be a part of the columns.
  kernels::SearchResult search(ModelList rows, Range band, std::size_t k, Probing probing,
                               Call& call) const;

 private:
  class Lists;
  using Places = std::vector<std::uint32_t>;

  struct Cell {
    /// Those at no distance from the pivot, of which a search needs only the first `k`.
    Places copies;
    Places others;

    void add_members(std::size_t k, Places& members) const;
  };

  [[nodiscard]] std::size_t piece_size(const Call& call) const;
  [[nodiscard]] std::size_t probers_at_once(const Call& call) const;
  [[nodiscard]] std::vector<Record> records_at(std::span<const std::uint32_t> columns,
                                               Call& call) const;
  [[nodiscard]] std::vector<Record> pick_pivots(Call& call);
  /// Calls `use` with some columns, which it copies if their pages do not fit.
  void with_columns(std::span<const std::uint32_t> columns, Call& call,
                    const std::function<void(ModelList)>& use) const;
  std::vector<std::vector<kernels::Hit>> nearest_pivots(ModelList rows, const Progress& progress,
                                                        Call& call) const;
  /// For each cell, the rows that probe it.
  std::vector<Places> probers(ModelList rows, Range some, float ratio, const Progress& progress,
                              Call& call) const;
  void compare(ModelList rows, std::span<const std::uint32_t> probers,
               std::span<const std::uint32_t> members, Lists& lists, const Progress& progress,
               Call& call) const;

  Columns columns_;
  Reservation memory_;
  HeldModels held_pivots_;
  Columns pivots_;
  std::vector<Cell> cells_;
  Places cell_of_;
  std::vector<float> scales_;
};

}  // namespace shapedex
