// The rows of `query` and `neighbors`.
#pragma once

#include <optional>

#include "host/commands/table.h"
#include "shapedex/searcher.h"

namespace shapedex::commands {

/// After `query,rank,match,distance` come the columns that apply: the match's size, its number of
/// copies if they are folded, and for an index with parts where the match is.
class NeighborTable {
 public:
  struct Layout {
    Format format = Format::kTable;
    bool has_sizes = false;  ///< A table for people always has them.
    double assumed_metres_per_unit = 0.001;
  };

  NeighborTable(Console& console, const Layout& layout, Searcher searcher, Nearest nearest);

  /// `self` is the query's number, if it is in the searched index.
  void add(std::string_view query, std::span<const Neighbor> found,
           std::optional<std::uint32_t> self = std::nullopt);
  void finish() { table_.finish(); }

 private:
  [[nodiscard]] bool has_sizes() const {
    return layout_.format == Format::kTable || layout_.has_sizes;
  }
  [[nodiscard]] std::vector<std::string_view> columns() const;
  void add_size(std::uint32_t model);
  void add_place(std::uint32_t model);

  Layout layout_;
  Searcher searcher_;
  Nearest nearest_;
  Table table_;
  std::vector<Cell> row_;
  std::string size_text_, place_text_;  // Of that row.
};

}  // namespace shapedex::commands
