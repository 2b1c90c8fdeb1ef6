// Indexes randomly stretched and bent copies of a collection, without writing their meshes: a large
// collection of real shapes, each with near relatives. A second index gets a sample of them.
#include "bench/derived_index.h"
#include "bench/originals.h"
#include "bench/tools.h"
#include "tools/shapes/edits.h"

namespace shapedex::bench {

int bend_main(int argc, char** argv) {
  if (argc != 5) return usage("bend ORIGINALS_DB COUNT OUT_DB SAMPLE_DB");
  const Index index(argv[1]);
  run_call({}, [&](Call& call) {
    const std::vector<RawMesh> originals = read_originals(index);
    // Copies of one original do not sort together, so name order gives the search no hint.
    const auto bent = [&](std::size_t i) {
      shapes::Random random(i);
      const PreparedMesh mesh =
          prepare(stretched_and_bent(originals[i % originals.size()], random));
      return index.snapshot().encoder->describe(call.backend(0), std::array{&mesh})[0];
    };
    write_derived_index(index.recipe(), std::stoull(argv[2]), bent, argv[3], argv[4], call);
  });
  return 0;
}

}  // namespace shapedex::bench
