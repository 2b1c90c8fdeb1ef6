#include "bench/codes.h"

#include <benchmark/benchmark.h>

#include <limits>
#include <map>
#include <random>

#include "bench/read_bytes.h"
#include "kernels/code/random.h"
#include "kernels/cpu/codes.h"

namespace shapedex::bench {
namespace {

namespace code = kernels::code;
using benchmark::State;
using BackendPointer = std::shared_ptr<kernels::Backend>;

constexpr std::size_t kNeighbors = 10;
constexpr std::int64_t kMillion = 1'000'000;
constexpr float kNoLimit = std::numeric_limits<float>::infinity();

const code::RandomCodes& random_codes(std::size_t count) {
  static std::map<std::size_t, code::RandomCodes> made;
  return made.try_emplace(count, kCodeSizes, count, 1).first->second;
}

// Items are distinct pairs.
void code_matrix(State& state, const BackendPointer& backend) {
  const std::size_t count = state.range(0);
  const code::RandomCodes& codes = random_codes(count);
  std::vector<float> matrix(count * count);
  while (state.KeepRunning()) {
    backend->codes()
        .prepare(codes.metric(), codes.models())
        ->distances(codes.models(), {0, count}, matrix.data(), count);
  }
  state.SetItemsProcessed(state.iterations() * count * (count - 1) / 2);
}

// Items are distinct pairs.
void code_neighbors(State& state, const BackendPointer& backend) {
  const code::RandomCodes& codes = random_codes(state.range(0));
  const std::vector limits(state.range(0), kNoLimit);
  std::uint64_t pairs = 0;
  while (state.KeepRunning()) {
    const auto prepared = backend->codes().prepare(codes.metric(), codes.models());
    code::AllNeighbors search(*prepared, state.range(1), limits);
    for (std::size_t step = 0; step < search.steps(); ++step) pairs += search.run(step);
    benchmark::DoNotOptimize(search.take());
  }
  state.SetItemsProcessed(pairs);
}

// The query is none of the models, or its bound would fall to 0. Bytes are those of the records.
void code_query(State& state, const BackendPointer& backend) {
  const code::RandomCodes& codes = random_codes(state.range(0));
  const code::RandomCodes query(kCodeSizes, 1, 2);
  const auto prepared = backend->codes().prepare(codes.metric(), codes.models());
  while (state.KeepRunning()) {
    benchmark::DoNotOptimize(
        prepared->nearest(query.models(), prepared->all(), kNeighbors, {&kNoLimit, 1}));
  }
  state.SetBytesProcessed(state.iterations() * state.range(0) * kCodeSizes.record_bytes());
}

void read_codes(State& state) {
  const std::int8_t* const bytes = random_codes(state.range(0)).models().records.front();
  const std::size_t size = state.range(0) * kCodeSizes.record_bytes();
  while (state.KeepRunning()) read_once({reinterpret_cast<const char*>(bytes), size});
  state.SetBytesProcessed(state.iterations() * size);
}

// As in a search of a graph, on one thread. Items are pairs.
void scattered_codes(State& state) {
  const code::RandomCodes& codes = random_codes(state.range(0));
  std::vector records(codes.models().records.begin(), codes.models().records.end());
  std::ranges::shuffle(records, std::mt19937(1));
  kernels::cpu::CodeQuery query(codes.metric());
  query.set(records.front());
  std::vector<float> distances(state.range(1));
  for (std::size_t first = 0; state.KeepRunning();
       first = (first + distances.size()) % (records.size() - distances.size())) {
    query.distances({std::span(records).subspan(first, distances.size())}, distances.data());
  }
  state.SetItemsProcessed(state.iterations() * distances.size());
}

template <class... Arguments>
benchmark::internal::Benchmark* add_timed(const std::string& name, const Arguments&... arguments) {
  return benchmark::RegisterBenchmark(name.c_str(), arguments...)
      ->UseRealTime()
      ->MeasureProcessCPUTime()
      ->Unit(benchmark::kMillisecond);
}

}  // namespace

void add_code_benchmarks(const BackendPointer& backend, bool is_gpu) {
  add_timed("code_matrix/" + backend->name(), code_matrix, backend)->ArgName("models")->Arg(10'000);
  const std::int64_t models = is_gpu ? 100'000 : 10'000;
  add_timed("code_neighbors/" + backend->name(), code_neighbors, backend)
      ->ArgNames({"models", "k"})
      ->Args({models, kNeighbors})
      ->Args({models, 100});
  add_timed("code_query/" + backend->name(), code_query, backend)->ArgName("models")->Arg(kMillion);
}

void add_cpu_code_benchmarks() {
  add_timed("code_query/reading alone", read_codes)->ArgName("models")->Arg(kMillion);
  add_timed("code_scattered", scattered_codes)
      ->ArgNames({"models", "at_once"})
      ->Args({10'000, 1})
      ->Args({10'000, 32})
      ->Args({kMillion, 32})
      ->Unit(benchmark::kNanosecond);
}

}  // namespace shapedex::bench
