#include "host/eval/benchmark_sets.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "host/eval/matrix_file.h"
#include "host/io/about_file.h"
#include "host/io/hash.h"
#include "host/io/mapped_file.h"
#include "host/labels/labels.h"
#include "host/store/snapshot.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

std::vector<std::uint32_t> places_of(const std::vector<std::string>& names,
                                     const std::vector<std::string>& columns) {
  std::unordered_map<std::string_view, std::uint32_t> by_name;
  for (std::uint32_t i = 0; i < columns.size(); ++i) by_name.emplace(columns[i], i);
  std::vector<std::uint32_t> places(names.size(), kNotATarget);
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (const auto found = by_name.find(names[i]); found != by_name.end())
      places[i] = found->second;
  }
  return places;
}

// Other people's matrices have no files to go by, and two collections may share a name. So a row is
// the column of its name only if their distance is 0, or their similarity is the greatest of all.
std::vector<std::uint32_t> self_columns_by_distance(const DistanceSource& source,
                                                    const std::vector<std::string>& rows,
                                                    const std::vector<std::string>& columns) {
  std::vector<std::uint32_t> self_columns = places_of(rows, columns);
  if (std::ranges::all_of(self_columns, [](std::uint32_t column) { return column == kNotATarget; }))
    return self_columns;
  const fs::path& file = source.matrix;
  const MappedFile mapped(file);
  about_file(file, [&] {
    const MatrixFile matrix(bytes_of(mapped.bytes()), readable_matrix_format(file), columns.size(),
                            [&] { mapped.drop_pages(); });
    // A wrong size is reported later, when the distances are read.
    if (matrix.rows() != rows.size() || matrix.columns() != columns.size()) return;
    std::vector<float> values;
    float greatest = -INFINITY;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (self_columns[i] == kNotATarget) continue;
      const std::vector<float> row = matrix.row(i);
      values.push_back(row[self_columns[i]]);
      greatest = std::max(greatest, std::ranges::max(row));
      if (values.size() % 64 == 0) mapped.drop_pages();
    }
    // A vector's cosine with itself is 1 only up to rounding, which is coarse in float16.
    const auto is_greatest = [&](float value) {
      return value == greatest || value >= greatest - 1e-3F * std::abs(greatest);
    };
    // Unmarked similarities must keep their diagonal, by which they are refused.
    const bool goes_by_greatest =
        holds_similarities(source) || std::ranges::all_of(values, is_greatest);
    auto value = values.begin();
    for (std::uint32_t& column : self_columns) {
      if (column == kNotATarget) continue;
      if (goes_by_greatest ? !is_greatest(*value) : *value != 0) column = kNotATarget;
      ++value;
    }
  });
  return self_columns;
}

template <class Keep>
LabelledSet part_of(const LabelledSet& whole, const Keep& keep) {
  LabelledSet part;
  part.labels = {whole.labels.source, {}, {}, whole.labels.class_names};
  part.unnamed_size = whole.unnamed_size;
  for (std::size_t i = 0; i < whole.size(); ++i) {
    if (!keep(i)) continue;
    part.labels.models.push_back(whole.labels.models[i]);
    part.labels.classes.push_back(whole.labels.classes[i]);
    part.names.push_back(whole.names[i]);
    part.first_places.push_back(whole.first_places[i]);
    part.unnamed_places.push_back(whole.unnamed_places[i]);
  }
  return part;
}

LabelledSet labelled_set(const Names& names, const LabelSource& source) {
  if (!source.file.empty() && !source.pattern.empty())
    throw UsageError("give a label file or a label pattern, not both");
  LabelledSet set;
  if (!source.file.empty()) {
    set.labels = read_labels(source.file);
  } else {
    LabelledModels found = labelled_models(names.value(), source);
    set.labels = {"the first source", *names, std::move(found.classes),
                  std::move(found.class_names)};
  }
  set.unnamed_size = set.labels.models.size();
  set.unnamed_places = first_numbers(set.unnamed_size);
  set.first_places = source.file.empty() ? set.unnamed_places : set.places_in(names);
  for (const std::uint32_t place : set.first_places)
    set.names.push_back(names ? (*names)[place] : set.labels.models[place]);
  return set;
}

// One label file for the models of two lists.
std::pair<LabelledSet, LabelledSet> labelled_sets(const SourceNames& first,
                                                  const LabelSource& source) {
  std::vector<std::string> all = *first.rows;
  all.insert(all.end(), first.columns->begin(), first.columns->end());
  const LabelledSet both = labelled_set(all, source);
  const std::size_t rows = first.rows->size();
  std::pair sets{part_of(both, [&](std::size_t i) { return both.first_places[i] < rows; }),
                 part_of(both, [&](std::size_t i) { return both.first_places[i] >= rows; })};
  for (std::uint32_t& place : sets.second.first_places) place -= rows;
  for (LabelledSet* set : {&sets.first, &sets.second}) {
    if (set->size() == 0) {
      throw DataError(
          fmt::format("{} labels no {}; with two label files, the second goes in --target-labels",
                      source.file.string(), set == &sets.first ? "query" : "target"));
    }
    set->unnamed_size = set->size();
    set->unnamed_places = first_numbers(set->size());
  }
  return sets;
}

void number_classes_alike(Labels& queries, Labels& targets) {
  ClassNumbers number_of;
  for (Labels* labels : {&queries, &targets}) {
    for (std::int32_t& number : labels->classes) {
      if (number != kNoClass) number = number_of(labels->class_names[number]);
    }
  }
  queries.class_names = targets.class_names = number_of.names();
}

}  // namespace

SourceNames SourceNames::of(const DistanceSource& source, const Benchmark& benchmark) {
  if (source.index.has_value() == !source.matrix.empty())
    throw UsageError("a source of distances is an index or a matrix");
  SourceNames names;
  if (source.index) {
    const Index& targets = source.against ? *source.against : *source.index;
    names.rows.emplace(source.index->names().begin(), source.index->names().end());
    names.columns.emplace(targets.names().begin(), targets.names().end());
    if (source.against)
      names.self_names = same_files_in(targets.snapshot(), source.index->snapshot(), *names.rows);
  } else {
    if (source.against) throw UsageError("--against needs an index: a matrix's targets are fixed");
    static_cast<MatrixNames&>(names) = MatrixNames::of(source, benchmark);
  }
  if (!names.rows || !names.columns) return names;
  const Names& self_names = names.self_names;
  names.are_one_list = names.rows == names.columns && (!self_names || self_names == names.columns);
  names.self_columns = names.are_one_list ? first_numbers(names.rows->size())
                       : self_names       ? places_of(*self_names, *names.columns)
                                    : self_columns_by_distance(source, *names.rows, *names.columns);
  return names;
}

std::vector<std::uint32_t> LabelledSet::places_in(const Names& other) const {
  return other ? models_of(labels, *other) : unnamed_places;
}

BenchmarkSets::BenchmarkSets(const SourceNames& first, const Benchmark& benchmark) {
  const LabelSource& own = benchmark.labels;
  const LabelSource& other = benchmark.target_labels;
  const bool has_target_labels = (!other.file.empty() || !other.pattern.empty()) &&
                                 (other.file != own.file || other.pattern != own.pattern);
  is_one_set = first.are_one_list && !has_target_labels;
  if (is_one_set) {
    targets = queries = labelled_set(first.rows, own);
  } else if (!has_target_labels && !own.file.empty()) {
    std::tie(queries, targets) = labelled_sets(first, own);
  } else {
    queries = labelled_set(first.rows, own);
    targets = labelled_set(first.columns, has_target_labels ? other : own);
    if (has_target_labels && other.file.empty()) {
      targets =
          part_of(targets, [&](std::size_t i) { return targets.labels.classes[i] != kNoClass; });
    }
  }
  number_classes_alike(queries.labels, targets.labels);

  self_targets = is_one_set ? first_numbers(queries.size())
                            : std::vector<std::uint32_t>(queries.size(), kNotATarget);
  if (!first.rows) return;
  unlabelled = first.rows->size() - queries.size();
  std::vector<std::uint32_t> target_of_column(first.columns->size(), kNotATarget);
  for (std::uint32_t i = 0; i < targets.size(); ++i) target_of_column[targets.first_places[i]] = i;
  for (std::size_t i = 0; i < queries.size(); ++i) {
    const std::uint32_t column = first.self_columns[queries.first_places[i]];
    if (column != kNotATarget) self_targets[i] = target_of_column[column];
  }
}

}  // namespace shapedex
