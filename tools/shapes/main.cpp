#include <cstdio>
#include <string>

#include "tools/shapes/collection.h"

int main(int argc, char** argv) {
  const bool is_unrelated = argc > 1 && std::string(argv[1]) == "--unrelated";
  if (argc < (is_unrelated ? 4 : 3) || argc > 5) {
    std::fputs(
        "Writes generated shapes: twelve labelled classes, or a wide mix of lifelike ones.\n"
        "Usage: shapedex-shapes FOLDER MODELS [TRIANGLES_EACH [SEED]]\n"
        "       shapedex-shapes --unrelated FOLDER MODELS [SEED]\n",
        stderr);
    return 2;
  }
  try {
    const std::uint64_t seed = argc > 4 ? std::stoull(argv[4]) : 1;
    if (is_unrelated) {
      shapedex::shapes::write_unrelated(argv[2], std::stoull(argv[3]), seed);
    } else {
      shapedex::shapes::write_collection(argv[1], std::stoull(argv[2]),
                                         argc > 3 ? std::stoull(argv[3]) : 4000, seed);
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
