// One call of the library from Python.
#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "host/python/bindings.h"
#include "shapedex/cluster.h"
#include "shapedex/searcher.h"

namespace shapedex::python {

/// An engine, and what has been prepared on it.
struct KeptEngine {
  Searcher searcher(const Index& index, const Metric& metric);
  /// Those used longest ago, until no more than `bytes` of the budget are reserved.
  void drop_searchers(std::size_t spared, std::uint64_t bytes);

  std::uint64_t key;
  Worker worker;
  std::list<std::pair<std::uint64_t, Searcher>> searchers{};  ///< The last used comes first.
};

struct Session {
  /// For the options' threads, memory and GPU. It replaces those for any others.
  std::shared_ptr<KeptEngine> engine_for(const Options& options);

  std::vector<std::shared_ptr<KeptEngine>> engines;
};

/// The work runs on another thread, without the GIL. The caller's thread stays behind to handle
/// signals, which Python does only on its main thread, and to make the callbacks.
class Call {
 public:
  /// Sets the options that every call has, and its `own`. See `set_keywords`. With the keyword
  /// `session` it runs on a kept engine.
  explicit Call(const nb::kwargs& keywords, const commands::OptionList& own = {},
                commands::Given given = {});

  /// Returns `work(options)`, which must not touch Python.
  template <class Work>
  auto run(const Work& work) {
    std::optional<decltype(work(options_))> result;
    wait_for([&] { result.emplace(work(options_)); });
    return std::move(*result);
  }
  void run_for_effect(const std::function<void(const Options&)>& work) {
    wait_for([&] { work(options_); });
  }

  [[nodiscard]] const Worker& worker() const { return kept_->worker; }
  Searcher searcher(const Index& index, const Metric& metric) {
    is_search_ = true;
    return kept_->searcher(index, metric);
  }
  /// Names, each with its cause.
  [[nodiscard]] const nb::dict& skipped() const { return skipped_; }

 private:
  struct Events {
    std::optional<Progress> progress;  // Its unit is in `unit`.
    std::string unit;
    std::vector<std::string> notes;
    std::vector<SkippedFile> skipped;
  };

  void wait_for(const std::function<void()>& work);
  void deliver();

  std::shared_ptr<KeptEngine> kept_;
  bool is_search_ = false;
  Options options_;
  std::unique_ptr<Cluster> cluster_;
  nb::object progress_;
  nb::dict skipped_;
  std::atomic<bool> is_stopped_ = false;
  std::mutex mutex_;
  Events pending_;
};

/// Runs `work`, which must not throw, without the GIL.
void release_gil_during(const std::function<void()>& work);

/// Returns `work()`, on this thread, for work that takes no options and so cannot be stopped.
template <class Work>
auto without_gil(const Work& work) {
  std::packaged_task<decltype(work())()> task(std::ref(work));
  release_gil_during(std::ref(task));
  return task.get_future().get();
}

}  // namespace shapedex::python
