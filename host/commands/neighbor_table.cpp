#include "host/commands/neighbor_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/mesh/millimetres.h"

namespace shapedex::commands {
namespace {

constexpr Score kNoValue{NAN};

// Lengths are measured as float32, and more digits would only show its rounding.
Score measured(double value) {
  if (value == 0) return {0};
  const double digits = 5 - std::floor(std::log10(std::abs(value)));
  const double scale = std::pow(10.0, std::abs(digits));
  return {digits > 0 ? std::round(value * scale) / scale : std::round(value / scale) * scale};
}

// Four digits, but never an exponent for a length that people meet.
std::string brief_length(double millimetres) {
  if (std::abs(millimetres) >= 1000) return fmt::format("{:.0f}", millimetres);
  return fmt::format("{:.4g}", std::round(millimetres * 1e4) / 1e4 + 0.0);
}

}  // namespace

NeighborTable::NeighborTable(Console& console, const Layout& layout, Searcher searcher,
                             Nearest nearest)
    : layout_(layout),
      searcher_(std::move(searcher)),
      nearest_(std::move(nearest)),
      table_(console, layout.format, columns()) {}

std::vector<std::string_view> NeighborTable::columns() const {
  std::vector<std::string_view> names{"query", "rank", "match", "distance"};
  const auto add = [&](std::initializer_list<std::string_view> for_people,
                       std::initializer_list<std::string_view> for_programs) {
    names.insert(names.end(), layout_.format == Format::kTable ? for_people : for_programs);
  };
  if (has_sizes())
    add({"size_mm"}, {"length_mm", "width_mm", "height_mm", "area_mm2", "volume_mm3"});
  if (nearest_.fold_copies) names.emplace_back("copies");
  if (searcher_.index().has_parts()) add({"count", "at"}, {"file", "count", "x", "y", "z"});
  return names;
}

void NeighborTable::add(std::string_view query, std::span<const Neighbor> found,
                        std::optional<std::uint32_t> self) {
  const Index& index = searcher_.index();
  std::uint64_t rank = 0;
  for (const auto [distance, model] : found) {
    row_ = {query, ++rank, index.name(model), distance};
    if (has_sizes()) add_size(model);
    if (nearest_.fold_copies) {
      const std::vector<std::uint32_t> copies = searcher_.copies_of(model, nearest_.filter);
      row_.emplace_back(
          std::uint64_t{copies.size() - std::count(copies.begin(), copies.end(), self)});
    }
    if (index.has_parts()) add_place(model);
    table_.add(row_);
  }
}

void NeighborTable::add_size(std::uint32_t model) {
  const std::optional<Size> known = searcher_.index().size_of(model);
  const auto [sides, area, volume, metres] = known.value_or(Size());
  const double unit = unit_in_millimetres(metres, layout_.assumed_metres_per_unit);
  if (layout_.format == Format::kTable) {
    size_text_ = fmt::format("{} x {} x {}", brief_length(sides[0] * unit),
                             brief_length(sides[1] * unit), brief_length(sides[2] * unit));
    row_.emplace_back(known ? std::string_view(size_text_) : "-");
    return;
  }
  for (const double value : {sides[0], sides[1], sides[2], area * unit})
    row_.emplace_back(known ? measured(value * unit) : kNoValue);
  row_.emplace_back(volume > 0 ? measured(volume * unit * unit * unit) : kNoValue);
}

void NeighborTable::add_place(std::uint32_t model) {
  const Index& index = searcher_.index();
  const std::optional<PartPlace> part = index.part(model);
  const auto [file, count, centre] = part.value_or(PartPlace{model, 1, {}});
  if (layout_.format == Format::kTable) {
    place_text_ = fmt::format("{}, {}, {}", brief_length(centre[0]), brief_length(centre[1]),
                              brief_length(centre[2]));
    row_.insert(row_.end(), {std::uint64_t{count}, part ? std::string_view(place_text_) : "-"});
    return;
  }
  row_.insert(row_.end(), {index.name(file), std::uint64_t{count}});
  for (const double coordinate : centre) row_.emplace_back(part ? Score{coordinate} : kNoValue);
}

}  // namespace shapedex::commands
