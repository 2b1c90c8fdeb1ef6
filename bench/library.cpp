// Prints the seconds that one job takes through the public C++ API.
#include <array>
#include <chrono>
#include <cstdio>
#include <string_view>

#include "bench/tools.h"
#include "shapedex/search.h"

namespace shapedex::bench {

int library_main(int argc, char** argv) {
  const std::string_view work = argc == 4 ? argv[1] : "";
  const NeighborSink ignore = [](std::size_t, std::span<const Neighbor>) {};
  const auto start = std::chrono::steady_clock::now();
  if (work == "index") {
    IndexRequest request;
    request.paths = {argv[2]};
    update_index(argv[3], request);
  } else if (work == "query") {
    query(Index(argv[2]), std::array{Mesh(argv[3])}, {}, ignore);
  } else if (work == "neighbors") {
    neighbors(Index(argv[2]), std::nullopt, {}, ignore);
  } else {
    return usage("library index FOLDER DB | query DB MESH | neighbors DB ''");
  }
  std::printf("%g\n",
              std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  return 0;
}

}  // namespace shapedex::bench
