// What filters cost a search, in processor time, beside the same search without one.
#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <set>

#include "bench/tools.h"
#include "shapedex/searcher.h"

namespace shapedex::bench {
namespace {

// The least of several runs.
double milliseconds_of(int runs, const std::function<void()>& work) {
  double least = std::numeric_limits<double>::infinity();
  for (int run = 0; run < runs; ++run) {
    const std::clock_t start = std::clock();
    work();
    least = std::min(least, 1e3 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  return least;
}

std::vector<std::pair<const char*, Nearest>> filters_for(const Index& index) {
  std::set<std::string> distinct;
  for (const std::string& name : index.names()) distinct.insert(name.substr(0, name.rfind('/')));
  const std::vector folders(distinct.begin(), distinct.end());
  const auto first = [&](std::size_t count) {
    return Nearest{.filter = {.under = {folders.begin(), folders.begin() + count}}};
  };
  return {{"None", {}},
          {"`--under` one folder", first(1)},
          {"`--under` half of them", first((folders.size() + 1) / 2)},
          {"`--exclude` one folder", {.filter = {.exclude = {folders[0]}}}},
          {"`--exclude` nine files in ten", {.filter = {.exclude = {"*[1-9].*"}}}},
          {"`--size-within 10%`", {.filter = {.size_within = 0.1}}},
          {"`--size-within 100%`", {.filter = {.size_within = 1}}},
          {"`--fits` one model's box", {.filter = {.fits = index.size_of(0).value().sides}}},
          {"`--fold-copies`", {.fold_copies = true}}};
}

}  // namespace

int filters_main(int argc, char** argv) {
  if (argc != 4) return usage("filters DB MESH SMALLER_DB");
  const Engine engine({.device = Device::kCpu});
  const NeighborSink ignore = [](std::size_t, std::span<const Neighbor>) {};
  const std::array mesh{Mesh(argv[2])};
  const Searcher resident(Index(argv[1]), {}, engine);
  resident.prepare();
  const Index smaller(argv[3]);
  const auto large_filters = filters_for(resident.index());
  const auto small_filters = filters_for(smaller);
  fmt::print(
      "| Milliseconds | One `query` | Warm, a new filter | Warm, the same | `neighbors` |\n"
      "|---|---:|---:|---:|---:|\n");
  for (std::size_t i = 0; i < large_filters.size(); ++i) {
    const Nearest& nearest = large_filters[i].second;
    const auto once = [&] { Searcher(Index(argv[1]), {}, engine).query(mesh, nearest, ignore); };
    const auto warm = [&] { resident.query(mesh, nearest, ignore); };
    const auto all = [&] {
      Searcher(smaller, {}, engine).neighbors(small_filters[i].second, ignore);
    };
    const double first = milliseconds_of(1, warm);
    fmt::print("| {} | {:.0f} | {:.1f} | {:.1f} | {:.0f} |\n", large_filters[i].first,
               milliseconds_of(5, once), first, milliseconds_of(9, warm), milliseconds_of(1, all));
  }
  return 0;
}

}  // namespace shapedex::bench
