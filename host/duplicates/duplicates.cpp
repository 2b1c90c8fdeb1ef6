#include "shapedex/duplicates.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <unordered_map>

#include "host/duplicates/containment.h"
#include "host/duplicates/pairs.h"
#include "host/duplicates/shape_set.h"
#include "host/io/sequences.h"
#include "host/mesh/cad/import.h"
#include "host/runtime/call.h"
#include "host/search/comparison.h"
#include "host/search/file_neighbors.h"

namespace shapedex {
namespace {

// Numbers the groups from 1, in the order of their first models' names.
void put_in_order(Duplicates& found) {
  for (std::vector<DuplicatePair>* pairs : {&found.pairs, &found.contained})
    std::ranges::sort(*pairs, {}, [](const DuplicatePair& p) { return std::pair(p.a, p.b); });
  std::unordered_map<std::uint32_t, std::uint32_t> numbers;
  for (DuplicatePair& pair : found.pairs) {
    if (pair.group != 0)
      pair.group = numbers.try_emplace(pair.group, numbers.size() + 1).first->second;
  }
  found.groups = numbers.size();
  std::ranges::stable_sort(found.pairs, {},
                           [](const DuplicatePair& p) { return std::pair(p.group == 0, p.group); });
}

// A part may be most of a plate's surface, but is no earlier version of it.
void drop_changes_that_are_contained(Duplicates& found, const Listing& first,
                                     const Listing& second) {
  std::set<std::pair<std::uint32_t, std::uint32_t>> contained;
  for (const DuplicatePair& pair : found.contained) {
    contained.emplace(first.file_of(pair.a), second.file_of(pair.b));
    if (!found.against) contained.emplace(second.file_of(pair.b), first.file_of(pair.a));
  }
  std::erase_if(found.pairs, [&](const DuplicatePair& pair) {
    return pair.group == 0 && pair.kind == CopyKind::kChanged &&
           contained.contains({pair.a, pair.b});
  });
}

void check(const Index& index, const DuplicateRequest& request) {
  if (!(request.tolerance >= 1e-4 && request.tolerance <= 0.1))
    throw UsageError("the tolerance must be from 0.01% to 10%, which is 0.0001 to 0.1");
  if (request.tolerance_mm && !(*request.tolerance_mm >= 1e-3 && *request.tolerance_mm <= 1e6))
    throw UsageError("the tolerance must be from 0.001 mm to 1000 m");
  duplicates::require_unit(request.assumed_metres_per_unit);
  if (request.against && !request.against_files.empty())
    throw UsageError("compare with an index or with files, not with both");
  if (request.against) require_same_recipe(index, *request.against);
  duplicates::check_preferences(index.snapshot(), request.prefer);
}

// Indexes the files in a temporary folder, which can go as soon as the index is open.
Index unstored_index(const std::vector<fs::path>& files, const Recipe& recipe,
                     const Options& options, std::uint64_t& skipped) {
  struct Folder {
    Folder() {
      if (mkdtemp(path.data()) == nullptr) throw_file_error("create", path);
    }
    ~Folder() {
      std::error_code ignored;
      fs::remove_all(path, ignored);
    }
    std::string path = fs::temp_directory_path() / "shapedex-XXXXXX";
  };
  const Folder folder;
  IndexRequest request;
  request.paths = files;
  request.recipe = recipe;
  const IndexSummary summary = update_index(folder.path, request, options);
  if (summary.models == 0) throw DataError(files[0].string() + ": no readable mesh was found");
  skipped += summary.skipped;
  return Index(folder.path);
}

// The models near any query, in rising order. Only these are read, since reading a whole library
// would take far too long for a few files.
std::vector<std::uint32_t> nearest_to_any(const Index& queries, const Index& index,
                                          const Options& options) {
  std::vector<std::uint32_t> models;
  const auto keep = [&](std::size_t /*query*/, std::span<const Neighbor> found) {
    for (const Neighbor& neighbor : found) models.push_back(neighbor.model);
  };
  nearest_files(queries, index, 500, keep, options);
  sort_unique(models);
  return models;
}

}  // namespace

std::string tolerance_in_words(const DuplicateRequest& request) {
  return request.tolerance_mm ? fmt::format("{:g} mm", *request.tolerance_mm)
                              : fmt::format("{:g}% of a model's diameter", 100 * request.tolerance);
}

std::string_view name_of(CopyKind kind) {
  constexpr std::array kNames{"same bytes", "same geometry", "remeshed",        "scaled",
                              "mirrored",   "changed",       "is contained in", "contains"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::vector<DuplicatePair> Duplicates::rows() const {
  std::vector<DuplicatePair> all = pairs;
  all.insert(all.end(), contained.begin(), contained.end());
  return all;
}

Duplicates find_duplicates(const Index& index, const DuplicateRequest& request,
                           const Options& options) {
  check(index, request);
  const KeepCadMeshes keep;
  std::optional<Index> against = request.against;
  std::vector<std::uint32_t> models;
  std::uint64_t unreadable = 0;
  if (!request.against_files.empty()) {
    against = with_library_errors([&] {
      return unstored_index(request.against_files, index.recipe(), on_this_cpu(options),
                            unreadable);
    });
    models = nearest_to_any(*against, index, on_this_cpu(options));
  } else {
    models = first_numbers(index.size());
  }
  return run_call(on_cpu(options), [&](Call& call) {
    using duplicates::ShapeSet;
    ShapeSet set(index.snapshot(), std::move(models), call);
    rank_by_preference(set, request.prefer);
    std::optional<ShapeSet> other;
    if (against) other.emplace(against->snapshot(), first_numbers(against->size()), call);
    Duplicates found =
        other ? pairs_across(set, *other, request, call) : pairs_within(set, request, call);
    found.against = against;
    found.contained = find_contained(set, *(other ? *other : set).snapshot, CopyKind::kContainedIn,
                                     request, call);
    if (other) {
      std::ranges::move(find_contained(*other, *set.snapshot, CopyKind::kContains, request, call),
                        std::back_inserter(found.contained));
    }
    drop_changes_that_are_contained(found, *set.snapshot->listing,
                                    *(other ? *other : set).snapshot->listing);
    found.reached_twice += set.repeated_names + (other ? other->repeated_names : 0);
    found.skipped = unreadable + call.skipped_count();
    found.unjudged.insert(found.unjudged.end(), set.unjudged.begin(), set.unjudged.end());
    std::ranges::sort(found.unjudged);
    put_in_order(found);
    find_redundant(found, set, other ? *other : set);
    return found;
  });
}

}  // namespace shapedex
