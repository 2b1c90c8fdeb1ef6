// Prints the seconds that one job takes through the public C++ API.
#include <array>
#include <chrono>
#include <cstdio>
#include <string_view>

#include "shapedex/search.h"

int main(int argc, char** argv) try {
  using namespace shapedex;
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
    std::fputs("Usage: shapedex-library-bench index FOLDER DB | query DB MESH | neighbors DB ''\n",
               stderr);
    return 2;
  }
  std::printf("%g\n",
              std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
