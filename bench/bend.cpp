// Indexes randomly stretched and bent copies of a collection, without writing their meshes: a large
// collection of real shapes for the search benchmark. A second index gets 500 of them.
#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <cstdio>

#include "bench/originals.h"
#include "bench/tools.h"
#include "host/store/writer.h"
#include "tools/shapes/edits.h"

namespace shapedex::bench {
namespace {

void bend(const Index& index, std::size_t count, const fs::path& all_path,
          const fs::path& sample_path, Call& call) {
  const std::vector<RawMesh> originals = read_originals(index);
  IndexWriter all(all_path, index.recipe(), call);
  IndexWriter sample(sample_path, index.recipe(), call);
  const std::size_t sample_step = std::max<std::size_t>(count / 500, 1);
  tbb::parallel_for(std::size_t{0}, count, [&](std::size_t i) {
    shapes::Random random(i);
    // Copies of one original do not sort together, so name order gives the search no hint.
    const PreparedMesh mesh = prepare(stretched_and_bent(originals[i % originals.size()], random));
    const Record record = all.encoder().describe(call.backend(0), std::array{&mesh})[0];
    const ModelRow model{fmt::format("bent/{:07}", i), 0, 0, 0, {}, ""};
    for (IndexWriter* writer : {&all, &sample}) {
      if (writer == &sample && i % sample_step != 0) continue;
      if (!writer->add(model, {i, 0})) writer->add_shape({i, 0}, record);
      writer->commit_if_due();
    }
  });
  for (IndexWriter* writer : {&all, &sample}) {
    writer->commit();
    writer->compact(false);
    writer->finish();
  }
}

}  // namespace

int bend_main(int argc, char** argv) {
  if (argc != 5) return usage("bend ORIGINALS_DB COUNT OUT_DB SAMPLE_DB");
  run_call({},
           [&](Call& call) { bend(Index(argv[1]), std::stoull(argv[2]), argv[3], argv[4], call); });
  return 0;
}

}  // namespace shapedex::bench
