#include "host/python/call.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "host/io/packet.h"
#include "host/python/values.h"
#include "host/runtime/kept.h"

namespace shapedex::python {

void release_gil_during(const std::function<void()>& work) {
  PyThreadState* const state = PyEval_SaveThread();
  work();
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    // Before 3.14, an interpreter that is ending unwinds any daemon thread that asks for the GIL,
    // and catching that on the way out would abort the process.
    for (;;) pause();
  }
}

Call::Call(const nb::kwargs& keywords, const commands::OptionList& own, commands::Given given) {
  nb::dict rest;
  rest.update(keywords);
  progress_ = rest.attr("pop")("progress", nb::none());
  if (!progress_.is_none() && PyCallable_Check(progress_.ptr()) == 0)
    refuse_type("progress", progress_, "callable");
  const nb::object cluster = rest.attr("pop")("cluster", nb::none());
  const nb::object session = rest.attr("pop")("session", Session());
  set_keywords(rest, {own, commands::device_options(options_)}, std::move(given));
  kept_ = nb::cast<Session&>(session).engine_for(options_);
  options_.engine = &kept_->worker.engine();
  if (!cluster.is_none()) cluster_ = connect(cluster);
  options_.cluster = cluster_.get();

  options_.progress = [this](const Progress& progress) {
    const std::lock_guard lock(mutex_);
    pending_.progress = progress;
    pending_.unit = progress.unit;
    return !is_stopped_;
  };
  options_.note = [this](std::string_view text) {
    const std::lock_guard lock(mutex_);
    pending_.notes.emplace_back(text);
  };
  options_.skipped = [this](std::string_view name, std::string_view cause) {
    const std::lock_guard lock(mutex_);
    pending_.skipped.push_back({std::string(name), std::string(cause)});
  };
}

void Call::wait_for(const std::function<void()>& work) {
  using namespace std::chrono_literals;
  // Other work may need half of the budget for a graph of its own.
  if (!is_search_) kept_->drop_searchers(0, options_.engine->memory() / 2);
  std::future<void> done = std::async(std::launch::async, work);
  try {
    for (bool is_done = false; !is_done;) {
      release_gil_during([&] { is_done = done.wait_for(50ms) == std::future_status::ready; });
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      deliver();
    }
  } catch (...) {
    is_stopped_ = true;
    release_gil_during([&] { done.wait(); });
    throw;
  }
  done.get();
}

void Call::deliver() {
  Events pending;
  {
    const std::lock_guard lock(mutex_);
    std::swap(pending, pending_);
  }
  const nb::object log = nb::module_::import_("shapedex.options").attr("LOG");
  for (const std::string& note : pending.notes) log.attr("info")("%s", text_of(note));
  for (const auto& [name, cause] : pending.skipped) {
    log.attr("warning")("skipped %s: %s", text_of(name), text_of(cause));
    skipped_[text_of(name)] = text_of(cause);
  }
  if (!pending.progress || progress_.is_none()) return;
  const auto [unit, done, total, triangles] = *pending.progress;
  const nb::object answer = progress_(make("Progress", pending.unit, done, total, triangles));
  if (answer.ptr() == Py_False) throw Cancelled("the progress callback asked to stop");
}

Searcher KeptEngine::searcher(const Index& index, const Metric& metric) {
  // Enough to compare a few metrics in turn.
  constexpr std::size_t kMostSearchers = 4;
  const std::uint64_t wanted =
      Packer().put(reinterpret_cast<std::uintptr_t>(&index.snapshot()), metric).hash();
  const auto found =
      std::ranges::find(searchers, wanted, [](const auto& one) { return one.first; });
  if (found == searchers.end()) {
    searchers.emplace_front(wanted, Searcher(index, metric, worker.engine()));
  } else {
    searchers.splice(searchers.begin(), searchers, found);
  }
  if (searchers.size() > kMostSearchers) searchers.pop_back();
  // What the others hold is missing from this one's budget.
  drop_searchers(1, worker.engine().memory() / 8);
  return searchers.front().second;
}

void KeptEngine::drop_searchers(std::size_t spared, std::uint64_t bytes) {
  while (searchers.size() > spared && !Reservation(worker.engine()).add_within(1, bytes))
    searchers.pop_back();
}

std::shared_ptr<KeptEngine> Session::engine_for(const Options& options) {
  // A forked process has none of its parent's threads.
  const std::uint64_t key =
      Packer().put(options.threads, options.memory, options.gpu, getpid()).hash();
  std::erase_if(engines, [&](const auto& kept) { return kept->key != key; });
  for (const auto& kept : engines) {
    // Calls at the same time share all cores, but each gets the threads that it asks for by number.
    if (options.threads == 0 || kept.use_count() == 1) return kept;
  }
  const Engine engine({.threads = options.threads, .memory = options.memory, .gpu = options.gpu});
  return engines.emplace_back(std::make_shared<KeptEngine>(KeptEngine{key, Worker(engine)}));
}

}  // namespace shapedex::python
