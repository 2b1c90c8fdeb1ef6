// A few threads, and a bounded line of requests that wait for them.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "host/server/message.h"

namespace shapedex::server {

template <class Item>
class WorkQueue {
 public:
  /// Gets the first item in line, with all that may join it. It must not throw.
  using Work = std::function<void(std::vector<Item>&)>;
  using MayJoin = std::function<bool(const Item& first, const Item& other)>;

  WorkQueue(unsigned threads, std::size_t length, Work work, MayJoin may_join = {})
      : length_(length), work_(std::move(work)), may_join_(std::move(may_join)), idle_(threads) {
    while (threads_.size() < threads)
      threads_.emplace_back([this](const std::stop_token& stop) { take_items(stop); });
  }

  /// Throws a Refusal if the line is full.
  void push(Item item) {
    {
      const std::lock_guard lock(mutex_);
      // Nobody waits for these any more.
      while (!items_.empty() && items_.front().deadline.has_passed()) items_.pop_front();
      if (items_.size() >= length_ + idle_)
        throw Refusal(kBusy, fmt::format("the queue is at its limit of {}; try again", length_));
      items_.push_back(std::move(item));
    }
    has_items_.notify_one();
  }

 private:
  void take_items(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (has_items_.wait(lock, stop, [&] { return !items_.empty(); }) && !stop.stop_requested()) {
      const auto joins = [&](const Item& other) { return may_join_(items_.front(), other); };
      auto end = items_.begin() + 1;
      if (may_join_) end = std::stable_partition(end, items_.end(), joins);
      std::vector<Item> batch(std::make_move_iterator(items_.begin()),
                              std::make_move_iterator(end));
      items_.erase(items_.begin(), end);
      --idle_;
      lock.unlock();
      work_(batch);
      batch.clear();
      lock.lock();
      ++idle_;
    }
  }

  std::size_t length_;
  Work work_;
  MayJoin may_join_;
  std::mutex mutex_;
  std::condition_variable_any has_items_;
  std::deque<Item> items_;
  std::size_t idle_;
  std::vector<std::jthread> threads_;
};

/// Runs functions for requests.
class TaskQueue {
 public:
  TaskQueue(unsigned threads, std::size_t length)
      : queue_(threads, length, [](std::vector<Task>& one) { one[0].run(); }) {}

  /// Returns `work()`, or throws what it throws. Throws a Refusal if it is busy or late.
  template <class Work>
  auto run(const Deadline& deadline, Work work) {
    const auto task = std::make_shared<std::packaged_task<decltype(work())()>>(
        [deadline, work = std::move(work)] {
          deadline.check();
          return work();
        });
    auto result = task->get_future();
    queue_.push({deadline, [task] { (*task)(); }});
    return deadline.wait_for(std::move(result));
  }

 private:
  struct Task {
    Deadline deadline;
    std::function<void()> run;
  };

  WorkQueue<Task> queue_;
};

}  // namespace shapedex::server
