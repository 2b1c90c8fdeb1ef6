#include "host/eval/matrix_options.h"

#include <fmt/format.h>

#include <algorithm>

#include "host/eval/matrix_names.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

using Matrices = std::vector<DistanceSource*>;

[[noreturn]] void ask_for_each(std::string_view option, const Matrices& matrices) {
  if (matrices.empty())
    throw UsageError(fmt::format("{} describes a matrix file, and there is none", option));
  std::vector<std::string> files;
  for (const DistanceSource* source : matrices) files.push_back(source->matrix);
  throw UsageError(fmt::format("give {} once for each matrix, in this order: {}", option,
                               fmt::join(files, ", ")));
}

// `sharing` are the matrices that a single item is for.
template <class Item>
void distribute(std::string_view option, const std::vector<Item>& items,
                Item DistanceSource::*field, const Matrices& matrices, const Matrices& sharing) {
  if (items.empty()) return;
  if (items.size() == matrices.size()) {
    for (std::size_t i = 0; i < items.size(); ++i) matrices[i]->*field = items[i];
    return;
  }
  if (items.size() > 1 || sharing.empty()) ask_for_each(option, matrices);
  for (DistanceSource* source : sharing) source->*field = items[0];
}

}  // namespace

void MatrixOptions::apply(std::span<DistanceSource> sources, const Benchmark& benchmark) const {
  if (label_order && !rows.empty()) throw UsageError("give --rows or --label-order, not both");
  Matrices matrices;
  Matrices unnamed;
  for (DistanceSource& source : sources) {
    if (source.matrix.empty()) continue;
    source.in_label_order = label_order;
    matrices.push_back(&source);
    if (!has_names_beside(source.matrix)) unnamed.push_back(&source);
  }
  // Shared names may or may not be meant for a matrix that has an order by convention.
  const auto has_order = [&](const DistanceSource* source) {
    return follows_princeton(source->matrix, benchmark);
  };
  if (std::ranges::any_of(unnamed, has_order) && !std::ranges::all_of(unnamed, has_order))
    unnamed.clear();
  distribute("--values", values, &DistanceSource::values, matrices, matrices);
  distribute("--rows", rows, &DistanceSource::rows, matrices, unnamed);
  distribute("--columns", columns, &DistanceSource::columns, matrices, unnamed);
}

}  // namespace shapedex
