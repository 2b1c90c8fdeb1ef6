// What a Searcher keeps, and searches from several threads. These run under ThreadSanitizer.
#include "shapedex/searcher.h"

#include <gmock/gmock.h>
#include <tbb/global_control.h>

#include <latch>
#include <thread>

#include "shapedex/classify.h"
#include "shapedex/cluster.h"
#include "tests/support/collection.h"

namespace shapedex::testing {
namespace {

// The sanitizer cannot see how oneTBB's library hands work to its own threads, so it has none here.
// Each caller's thread then does all of its call.
const tbb::global_control no_pool(tbb::global_control::max_allowed_parallelism, 1);

class Searching : public ::testing::Test {
 protected:
  static const Collection& folder() {
    static const Collection collection(124, 40);
    return collection;
  }
  static const Index& index() {
    static const Index index = folder().index(small_recipe());
    return index;
  }
  // Enough that an approximate search is not simply exact.
  static const Index& large() {
    static const Collection collection(1500, 12);
    static const Index index = collection.index(small_recipe());
    return index;
  }
  static const std::vector<Mesh>& queries() {
    static const std::vector<Mesh> meshes = [] {
      const Collection other(3, 40, 2);
      std::vector<Mesh> all;
      for (const auto& entry : fs::recursive_directory_iterator(other.meshes())) {
        if (entry.is_regular_file()) all.emplace_back(entry.path());
      }
      return all;
    }();
    return meshes;
  }

  static NeighborSink into(Ranking& ranking) {
    return [&ranking](std::size_t, std::span<const Neighbor> found) {
      auto& row = ranking.emplace_back();
      for (const auto [distance, model] : found) row.emplace_back(distance, model);
    };
  }
  static Ranking ask(const Searcher& searcher, std::size_t query, const Nearest& nearest = {}) {
    Ranking ranking;
    searcher.query(std::span(queries()).subspan(query, 1), nearest, into(ranking));
    return ranking;
  }

  // As many as have a place in the engine. Any more would pass their calls on through oneTBB.
  static void at_once(const Engine& engine, const std::function<void(unsigned)>& work) {
    const unsigned count = std::min(engine.threads(), 4U);
    std::latch start(count);
    std::vector<std::jthread> threads;
    for (unsigned i = 0; i < count; ++i) {
      threads.emplace_back([&, i] {
        start.arrive_and_wait();
        work(i);
      });
    }
  }
};

TEST_F(Searching, ASecondQueryDoesNoSetUp) {
  for (const bool rerank : {false, true}) {
    for (const bool approximate : {false, true}) {
      const Searcher searcher(approximate ? large() : index(), {.rerank = rerank});
      const Ranking first = ask(searcher, 0, {.approximate = approximate});
      const SetUpCounts counts = searcher.engine().counts();
      EXPECT_EQ(counts.back_ends, 1);
      EXPECT_EQ(counts.cell_indexes, approximate ? 1 : 0);
      EXPECT_EQ(counts.neighbor_lists > 0, rerank);
      EXPECT_GT(counts.descriptor_lists, 0);
      EXPECT_EQ(ask(searcher, 0, {.approximate = approximate}), first);
      EXPECT_EQ(searcher.engine().counts(), counts) << rerank << approximate;
    }
  }
}

TEST_F(Searching, AfterPreparingNoQueryDoesAny) {
  const Searcher searcher(large(), {.rerank = true});
  searcher.prepare(true);
  const SetUpCounts counts = searcher.engine().counts();
  EXPECT_EQ(counts.neighbor_lists, large().size());
  Ranking last;
  for (std::size_t i = 0; i < queries().size(); ++i) last = ask(searcher, i, {.approximate = true});
  EXPECT_EQ(last,
            ask(Searcher(large(), {.rerank = true}), queries().size() - 1, {.approximate = true}));
  EXPECT_EQ(searcher.engine().counts(), counts);
}

TEST_F(Searching, ThreadsGetTheAnswersOfAFreshSearchAndSetUpOnce) {
  for (const Metric& metric :
       {Metric{.distinguish_mirrors = true, .size_weight = 0.1}, Metric{.rerank = true}}) {
    std::vector<Ranking> expected;
    for (std::size_t i = 0; i < queries().size(); ++i)
      expected.push_back(ask(Searcher(index(), metric), i));
    const Ranking all = all_neighbors(index(), {.k = 3, .metric = metric});

    const Searcher searcher(index(), metric);
    at_once(searcher.engine(), [&](unsigned thread) {
      for (std::size_t turn = 0; turn < expected.size(); ++turn) {
        const std::size_t i = (turn + thread) % expected.size();
        EXPECT_EQ(ask(searcher, i), expected[i]) << i;
        if (turn != 1) continue;
        Ranking found;
        searcher.neighbors({.k = 3}, into(found));
        EXPECT_EQ(found, all);
      }
    });
    const SetUpCounts counts = searcher.engine().counts();
    EXPECT_EQ(counts.back_ends, 1);
    EXPECT_EQ(counts.page_drops, 0);
  }
}

TEST_F(Searching, ThreadsShareTheCellsOfApproximateSearch) {
  const Nearest nearest{.approximate = true};
  for (const Metric& metric :
       {Metric{.distinguish_mirrors = true, .size_weight = 0.1}, Metric{.rerank = true}}) {
    const Searcher alone(large(), metric);
    std::vector<Ranking> expected;
    for (std::size_t i = 0; i < queries().size(); ++i) expected.push_back(ask(alone, i, nearest));

    const Searcher searcher(large(), metric);
    at_once(searcher.engine(), [&](unsigned thread) {
      for (std::size_t turn = 0; turn < expected.size(); ++turn) {
        const std::size_t i = (turn + thread + 1) % expected.size();
        EXPECT_EQ(ask(searcher, i, nearest), expected[i]) << i;
      }
    });
    EXPECT_EQ(searcher.engine().counts().cell_indexes, 1);
  }
}

TEST_F(Searching, SearchesOfAnIndexBeyondTheBudgetTakeTurns) {
  const Engine engine({.memory = 16 << 20});
  // These take the engine's memory for pages, some tens of kilobytes each.
  std::vector<Searcher> others;
  while (engine.counts().page_drops == 0 && others.size() < 500)
    ask(others.emplace_back(index(), Metric(), engine), 0);
  ASSERT_GT(engine.counts().page_drops, 0);
  const Ranking expected = all_neighbors(index(), {.k = 2});
  int inside = 0;  // The sanitizer reports it unless the searches take turns.
  at_once(engine, [&](unsigned) {
    Ranking found;
    others.back().neighbors({.k = 2}, [&](std::size_t row, std::span<const Neighbor> hits) {
      EXPECT_EQ(++inside, 1);
      into(found)(row, hits);
      --inside;
    });
    EXPECT_EQ(found, expected);
  });

  others.clear();
  const std::uint64_t drops = engine.counts().page_drops;
  ask(Searcher(index(), {}, engine), 0);
  EXPECT_EQ(engine.counts().page_drops, drops);
}

TEST_F(Searching, ACancelledSetUpLeavesTheSearcherWhole) {
  const Nearest nearest{.approximate = true};
  const Searcher searcher(large(), {.rerank = true});
  const Options cancels{.progress = [](const Progress&) { return false; }};
  Ranking unused;
  EXPECT_THROW(searcher.neighbors(nearest, into(unused), cancels), Cancelled);
  EXPECT_EQ(ask(searcher, 1, nearest), ask(Searcher(large(), {.rerank = true}), 1, nearest));
}

// Runs each task at once, on one worker.
class OneWorker final : public Cluster {
 public:
  explicit OneWorker(Worker worker) : worker_(std::move(worker)) {}

  std::size_t workers() override { return 2; }
  std::unique_ptr<TaskQueue> open(std::string shared) override {
    return std::make_unique<Queue>(worker_, std::move(shared));
  }

 private:
  struct Queue final : TaskQueue {
    Queue(const Worker& worker, std::string shared) : worker(worker), shared(std::move(shared)) {}
    void push(std::string task) override { results.push_back(worker.run(shared, task)); }
    std::optional<std::string> pop() override { return results.at(taken++); }

    const Worker& worker;
    std::string shared;
    std::vector<std::string> results;
    std::size_t taken = 0;
  };

  Worker worker_;
};

TEST_F(Searching, AWorkerSetsUpOnceForAllOfItsTasks) {
  const Search search{.approximate = true};
  const Ranking expected = all_neighbors(large(), search);
  const Worker worker;
  at_once(worker.engine(), [&](unsigned) {
    OneWorker cluster(worker);
    EXPECT_EQ(all_neighbors(large(), search, {.cluster = &cluster}), expected);
  });
  EXPECT_EQ(worker.engine().counts().back_ends, 1);
  EXPECT_EQ(worker.engine().counts().cell_indexes, 1);
}

TEST_F(Searching, AClassifierKeepsItsGraph) {
  const Engine engine;
  const Options options{.engine = &engine};
  const Classifier classifier(index(), {.metric = {.rerank = true}}, options);
  const std::string label = classifier.classify(queries(), options)[0].label;
  const SetUpCounts counts = engine.counts();
  at_once(engine,
          [&](unsigned) { EXPECT_EQ(classifier.classify(queries(), options)[0].label, label); });
  EXPECT_EQ(engine.counts(), counts);
}

}  // namespace
}  // namespace shapedex::testing

// hnswlib takes its locks in any order, but each of our graphs is built by one thread.
extern "C" const char* __tsan_default_suppressions() { return "deadlock:hnswlib"; }
