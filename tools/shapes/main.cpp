#include <cstdio>
#include <string>

#include "tools/shapes/collection.h"
#include "tools/shapes/examples.h"

int main(int argc, char** argv) {
  const bool is_unrelated = argc > 1 && std::string(argv[1]) == "--unrelated";
  const bool is_examples = argc > 1 && std::string(argv[1]) == "--examples";
  if (argc < (is_unrelated ? 4 : 3) || argc > (is_examples ? 3 : 5)) {
    std::fputs(
        "Writes generated shapes: twelve labelled classes, a wide mix of lifelike ones, or the\n"
        "files that the guides work on.\n"
        "Usage: shapedex-shapes FOLDER MODELS [TRIANGLES_EACH [SEED]]\n"
        "       shapedex-shapes --unrelated FOLDER MODELS [SEED]\n"
        "       shapedex-shapes --examples FOLDER\n",
        stderr);
    return 2;
  }
  try {
    const std::uint64_t seed = argc > 4 ? std::stoull(argv[4]) : 1;
    if (is_examples) {
      shapedex::shapes::write_examples(argv[2]);
    } else if (is_unrelated) {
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
