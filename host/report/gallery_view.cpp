// Queries and their neighbours. The queries are the view's first models, and model n has picture n.
#include <algorithm>

#include "host/eval/fusion.h"
#include "host/report/view.h"
#include "host/search/model_filter.h"

namespace shapedex {
namespace {

constexpr std::uint32_t kAbsent = UINT32_MAX;

struct Classes {
  std::vector<std::string> names;
  std::vector<std::int32_t> of_queries, of_targets;
};

Classes classes_of(const Gallery& gallery, const Index& queries) {
  Classes classes{{},
                  std::vector(std::max(queries.size(), gallery.outsiders.size()), kNoClass),
                  std::vector(gallery.targets.size() + gallery.targets.part_count(), kNoClass)};
  if (!gallery.classes) return classes;
  DistanceSource source{.index = queries};
  if (gallery.queries) source.against = gallery.targets;
  const BenchmarkSets sets = benchmark_sets_of({{source}}, *gallery.classes);
  classes.names = sets.queries.labels.class_names;
  const auto spread = [](const LabelledSet& set, std::vector<std::int32_t>& numbers) {
    for (std::size_t i = 0; i < set.size(); ++i)
      numbers[set.first_places[i]] = set.labels.classes[i];
  };
  spread(sets.targets, classes.of_targets);
  if (!gallery.outsiders.empty()) return classes;
  if (!gallery.queries) classes.of_queries = classes.of_targets;
  spread(sets.queries, classes.of_queries);
  return classes;
}

}  // namespace

void Gallery::add(std::span<const Neighbor> found) {
  found = found.first(std::min(found.size(), kMostNeighbors));
  neighbors.emplace_back(found.begin(), found.end());
}

void Report::add_gallery(const std::string& title, const Gallery& gallery) {
  const Index& queries = gallery.queries ? *gallery.queries : gallery.targets;
  const bool has_outsiders = !gallery.outsiders.empty();
  if (gallery.neighbors.size() != (has_outsiders ? gallery.outsiders.size() : queries.size()))
    throw UsageError("a gallery needs one list of neighbours for each query");
  const Classes all = classes_of(gallery, queries);

  View view{"gallery", title};
  std::vector<std::string_view> names;
  std::vector<std::int32_t> classes;
  std::vector<std::array<float, 3>> sides;
  std::vector<std::uint32_t> instances;
  const auto add_facts = [&](std::int32_t own_class, const std::optional<Size>& size,
                             std::uint32_t count) {
    classes.push_back(own_class);
    sides.push_back(sides_of(size.value_or(Size()), gallery.assumed_metres_per_unit));
    instances.push_back(count);
  };
  const auto add_model = [&](const Index& index, std::uint32_t model, std::int32_t own_class) {
    names.push_back(index.name(model));
    add_facts(own_class, index.size_of(model), index.part(model).value_or(PartPlace()).count);
    return view.add_picture(index, model);
  };
  std::vector<std::string> outsiders;
  for (const auto& [name, png, size] : gallery.outsiders) {
    outsiders.push_back(name);
    add_facts(kNoClass, size, 0);
    view.add_picture(png);
  }
  outsiders = shown_names(std::move(outsiders));
  names.assign(outsiders.begin(), outsiders.end());
  std::vector<std::uint32_t> shown(all.of_targets.size(), kAbsent);
  for (std::uint32_t model = 0; !has_outsiders && model < queries.size(); ++model) {
    add_model(queries, model, all.of_queries[model]);
    if (!gallery.queries) shown[model] = model;
  }

  std::vector<std::uint32_t> starts{0};
  std::vector<std::uint32_t> matches, copies;
  std::vector<float> distances;
  for (const std::vector<Neighbor>& list : gallery.neighbors) {
    for (const auto [distance, model] : list) {
      if (model >= shown.size()) throw UsageError("a gallery's neighbour is not in its index");
      if (shown[model] == kAbsent)
        shown[model] = add_model(gallery.targets, model, all.of_targets[model]);
      matches.push_back(shown[model]);
      distances.push_back(distance);
      if (!gallery.copies_of) continue;
      const std::vector<std::uint32_t> same = gallery.copies_of(model);
      const bool has_query =
          !has_outsiders && !gallery.queries && std::ranges::count(same, starts.size() - 1) > 0;
      copies.push_back(same.size() - (has_query ? 1 : 0));
    }
    starts.push_back(matches.size());
  }
  add(view.finish({{"note", gallery.note},
                   {"targets", gallery.targets.size()},
                   {"names", Json::list(names)},
                   {"classNames", Json::list(all.names)},
                   {"classes", packed(classes)},
                   {"sides", packed(sides)},
                   {"instances", packed(instances)},
                   {"copies", packed(copies)},
                   {"starts", packed(starts)},
                   {"matches", packed(matches)},
                   {"distances", packed(distances)}}));
}

}  // namespace shapedex
