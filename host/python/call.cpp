#include "host/python/call.h"

#include <unistd.h>

#include <chrono>

#include "host/python/values.h"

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

}  // namespace shapedex::python
