// A file of ranked targets for each query, as SHREC tracks ask for.
#include <fmt/format.h>

#include <unordered_map>

#include "host/eval/fusion.h"
#include "host/io/output_folder.h"
#include "host/mesh/model_file.h"

namespace shapedex {
namespace {

std::vector<std::string> ids_of(const LabelledSet& set, ListStyle style) {
  constexpr std::string_view kShapeNetPrefix = "model_";
  std::vector<std::string> ids;
  std::unordered_map<std::string, std::size_t> owners;
  for (const std::string& name : set.names) {
    const fs::path path = name;
    std::string id = kind_of(name) == FileKind::kMesh ? path.stem() : path.filename();
    if (style == ListStyle::kShapeNet && id.starts_with(kShapeNetPrefix))
      id.erase(0, kShapeNetPrefix.size());
    if (const auto [owner, is_new] = owners.emplace(id, ids.size()); !is_new) {
      throw DataError(fmt::format("{} and {} would both be '{}' in a ranked list",
                                  set.names[owner->second], name, id));
    }
    ids.push_back(std::move(id));
  }
  return ids;
}

std::vector<kernels::Hit> ranking(std::span<const float> distances, std::uint32_t self,
                                  std::size_t k) {
  std::vector<kernels::Hit> hits;
  for (std::uint32_t target = 0; target < distances.size(); ++target) {
    if (target != self) hits.push_back({distances[target], target});
  }
  const auto end = hits.begin() + static_cast<std::ptrdiff_t>(std::min(k, hits.size()));
  std::partial_sort(hits.begin(), end, hits.end());
  hits.erase(end, hits.end());
  return hits;
}

}  // namespace

std::size_t write_ranked_lists(const Method& method, const Benchmark& benchmark,
                               const ListRequest& request, const fs::path& folder,
                               const Options& options) {
  constexpr std::size_t kShapeNetLength = 1000;
  if (request.k == 0) throw UsageError("k must be at least 1");
  const std::size_t k =
      std::min(request.k, request.style == ListStyle::kShapeNet ? kShapeNetLength : SIZE_MAX);
  return run_call(options, [&](Call& call) {
    const BenchmarkSets sets = benchmark_sets_of(method, benchmark);
    const std::vector<std::string> queries = ids_of(sets.queries, request.style);
    const std::vector<std::string> targets = ids_of(sets.targets, request.style);
    if (queries.empty() || targets.empty()) throw DataError("there are no models to rank");
    Fusion fusion(method, benchmark, sets, first_numbers(queries.size()), call);
    OutputFolder out(folder, "ranked lists");
    fusion.visit_rows([&](std::size_t query, auto /*plain*/, auto distances) {
      std::string text = request.style == ListStyle::kHeaded ? queries[query] + '\n' : "";
      for (const auto [distance, target] : ranking(distances, sets.self_targets[query], k)) {
        text += request.style == ListStyle::kDistanceFirst
                    ? fmt::format("{} {}\n", distance, targets[target])
                    : fmt::format("{} {}\n", targets[target], distance);
      }
      out.write(queries[query], text);
    });
    out.commit();
    return queries.size();
  });
}

}  // namespace shapedex
