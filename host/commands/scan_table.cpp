#include "host/commands/scan_table.h"

#include <fmt/format.h>

namespace shapedex::commands {
namespace {

std::vector<std::string_view> with_fit_columns(std::vector<std::string_view> columns,
                                               Format format) {
  columns.insert(columns.end(), {"fits", "explained", "residual", "scale"});
  if (format != Format::kTable) columns.emplace_back("tolerance");
  if (format == Format::kCsv) {
    columns.insert(columns.end(), {"t00", "t01", "t02", "t03", "t10", "t11", "t12", "t13", "t20",
                                   "t21", "t22", "t23"});
  }
  return columns;
}

std::vector<Cell> with_fit_cells(std::vector<Cell> row, const ScanFit& fit, Format format) {
  row.insert(row.end(),
             {fit.fits, Score{fit.explained}, static_cast<float>(fit.residual), fit.scale});
  if (format != Format::kTable) row.emplace_back(static_cast<float>(fit.tolerance));
  for (int i = 0; format == Format::kCsv && i < 12; ++i)
    row.emplace_back(fit.transform[i / 4][i % 4]);
  return row;
}

Json::Members with_transform(Json::Members members, const ScanFit& fit) {
  members.emplace_back("transform", fit.transform);
  return members;
}

}  // namespace

ScanTable::ScanTable(Console& console, Format format, const Index& index,
                     const ScanRequest& request)
    : console_(&console),
      format_(format),
      index_(&index),
      request_(request),
      table_(console, format, with_fit_columns({"query", "rank", "match", "distance"}, format)) {}

void ScanTable::add(std::string_view scan, std::span<const ScanMatch> matches) {
  std::uint64_t rank = 0;
  for (const auto& [model, fit] : matches) {
    const std::vector<Cell> row = with_fit_cells(
        {scan, ++rank, index_->name(model), static_cast<float>(fit.cost)}, fit, format_);
    if (format_ != Format::kJson) table_.add(row);
    if (format_ == Format::kJson) table_.add_json(with_transform(table_.members_of(row), fit));
  }
  if (std::ranges::any_of(matches, [](const ScanMatch& match) { return match.fit.fits; })) return;
  console_->say(fmt::format("nothing fits {}{}", printable(scan),
                            matches.empty() ? "" : ": " + misfit_text(matches[0].fit, request_)));
}

void print_fit(Console& console, Format format, const ScanFit& fit, const ScanRequest& request) {
  Table table(console, format, with_fit_columns({"cost"}, format));
  const std::vector<Cell> row = with_fit_cells({static_cast<float>(fit.cost)}, fit, format);
  if (format == Format::kJson) {
    print_object(console, with_transform(table.members_of(row), fit));
  } else {
    table.add(row);
    table.finish();
  }
  if (format == Format::kTable) console.print("\ntransform\n" + matrix_lines(fit.transform));
  if (!fit.fits) console.say("the scan does not fit: " + misfit_text(fit, request));
}

}  // namespace shapedex::commands
