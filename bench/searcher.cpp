// Times one Searcher's queries, one mesh at a time, on the CPU. Prints JSON, in seconds.
#include "shapedex/searcher.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <tbb/parallel_for_each.h>

#include "bench/code_record.h"
#include "bench/read_bytes.h"
#include "bench/tools.h"
#include "host/runtime/call.h"
#include "host/runtime/stopwatch.h"

namespace shapedex::bench {
namespace {

// The very pages that a search reads.
void read_stored_codes(const Index& index) {
  const std::size_t field = code_record_of(index).field;
  tbb::parallel_for_each(index.snapshot().segments, [&](const Segment& segment) {
    const std::string_view first = segment.unchecked_field(field, 0);
    read_once({first.data(), first.size() * segment.origin().value().info.rows});
  });
}

}  // namespace

int searcher_main(int argc, char** argv) {
  if (argc < 4) return usage("searcher DB plain|[rerank,][approximate,][prepared] MESH...");
  const auto has = [&](const char* word) { return std::strstr(argv[2], word) != nullptr; };
  const Engine engine({.device = Device::kCpu});
  const Options on_engine{.engine = &engine};
  Stopwatch watch;
  const Searcher searcher(Index(argv[1]), {.channels = {}, .rerank = has("rerank")}, engine);
  if (has("prepared")) searcher.prepare(has("approximate"));
  const double opening = watch.lap();

  // In turns, so that a noisy machine slows all three alike.
  std::vector<double> queries;
  std::vector<double> describing;
  std::vector<double> reading;
  for (const char* path : std::span(argv + 3, argc - 3)) {
    searcher.query(std::array{Mesh(path)}, {.approximate = has("approximate")},
                   [](std::size_t, std::span<const Neighbor>) {});
    queries.push_back(watch.lap());
    run_call(on_engine, [&](Call& call) {
      watch.lap();
      const Mesh mesh(path);
      searcher.index().snapshot().encoder->describe(call.cpu(), std::array{&mesh.prepared()});
      describing.push_back(watch.lap());
      if (!has("plain")) return;
      read_stored_codes(searcher.index());
      reading.push_back(watch.lap());
    });
    watch.lap();
  }
  fmt::print("{{\"opening\": {}, \"queries\": {}, \"describing\": {}, \"reading\": {}}}\n", opening,
             queries, describing, reading);
  return 0;
}

}  // namespace shapedex::bench
