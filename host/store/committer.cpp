#include "host/store/committer.h"

#include "host/runtime/stopwatch.h"

namespace shapedex {

Committer::Committer(Catalog& catalog, std::mutex& catalog_mutex)
    : catalog_(&catalog),
      catalog_mutex_(&catalog_mutex),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Committer::add(std::uint64_t number, Changes changes) {
  const std::lock_guard lock(mutex_);
  waiting_.emplace(number, std::move(changes));
  changed_.notify_all();
}

void Committer::fail(std::exception_ptr failure) {
  const std::lock_guard lock(mutex_);
  if (!failure_) failure_ = std::move(failure);
  changed_.notify_all();
}

void Committer::wait_for(std::uint64_t end) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return failure_ || committed_ >= end; });
  if (failure_) std::rethrow_exception(failure_);
}

bool Committer::has_failed() {
  const std::lock_guard lock(mutex_);
  return static_cast<bool>(failure_);
}

double Committer::seconds() {
  const std::lock_guard lock(mutex_);
  return seconds_;
}

void Committer::run(const std::stop_token& stop) try {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return waiting_.contains(committed_); }) && !failure_) {
    std::vector<Changes> all;
    while (auto next = waiting_.extract(committed_ + all.size()))
      all.push_back(std::move(next.mapped()));
    const std::size_t count = all.size();
    lock.unlock();
    commit(all);
    all.clear();
    lock.lock();
    committed_ += count;
    seconds_ = thread_seconds();
    changed_.notify_all();
  }
} catch (...) {
  fail(std::current_exception());
}

void Committer::commit(const std::vector<Changes>& all) {
  for (const Changes& changes : all) {
    if (changes.segment) changes.segment->sync();
  }
  const std::lock_guard lock(*catalog_mutex_);
  for (const Changes& changes : all) {
    if (changes.segment) catalog_->put(changes.segment->info);
    catalog_->put(changes.shapes, changes.parts);
    for (const SkippedRow& skipped : changes.skipped) catalog_->put(skipped);
    catalog_->put(changes.models);
  }
  catalog_->commit();
}

}  // namespace shapedex
