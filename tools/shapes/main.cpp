

#include <cstdio>
#include <string>

#include "tools/shapes/collection.h"

int main(int argc, char** argv) {
  if (argc < 3 || argc > 5) {
    std::fputs(
        "Writes a labelled collection of generated shapes.\nUsage: shapedex-shapes FOLDER MODELS "
        "[TRIANGLES_EACH [SEED]]\n",
        stderr);
    return 2;
  }
  try {
    shapedex::shapes::write_collection(argv[1], std::stoull(argv[2]),
                                       argc > 3 ? std::stoull(argv[3]) : 4000,
                                       argc > 4 ? std::stoull(argv[4]) : 1);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
