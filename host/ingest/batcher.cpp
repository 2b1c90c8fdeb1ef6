#include "host/ingest/batcher.h"

#include <tbb/task_arena.h>

#include <algorithm>

namespace shapedex {
namespace {

// A mesh's results take as much room, and its tiles as much time, as a few hundred faces.
std::size_t weight_in_faces(const Item& item) {
  std::size_t faces = 0;
  for (const PreparedMesh* mesh : item.meshes())
    faces += std::max<std::size_t>(mesh->faces.size(), 512);
  return faces;
}

}  // namespace

Batcher::Batcher(Call& call, double core_seconds, Process process, std::function<void()> stop)
    : call_(&call),
      core_seconds_(core_seconds),
      process_(std::move(process)),
      stop_(std::move(stop)) {
  const bool may_take_gpu = call.device() == Device::kCuda ||
                            (call.device() == Device::kAuto && call.repays_gpu(core_seconds));
  if (may_take_gpu) start();
}

Batcher::~Batcher() {
  {
    const Lock lock(mutex_);
    waiting_.clear();
    is_closed_ = true;
    changed_.notify_all();
  }
  if (thread_.joinable()) thread_.join();
}

// The engine's threads are all parsing, and would never take up loops from here.
void Batcher::start() {
  thread_ = std::thread([this] { tbb::task_arena(1).execute([this] { run_device(); }); });
}

void Batcher::run_device() try {
  kernels::Backend& backend = call_->backend(core_seconds_);
  const kernels::BatchHints hints = backend.batch_hints();
  {
    const Lock lock(mutex_);
    backend_ = &backend;
    batch_faces_ = hints.batch_faces;
    changed_.notify_all();
  }
  if (hints.batch_faces == 0) return;
  // Twice as many as the device takes, since each also packs its batch and stores the results.
  std::vector<std::jthread> others;
  try {
    while (others.size() + 1 < 2 * hints.batches)
      others.emplace_back([this] { tbb::task_arena(1).execute([this] { run_batches(); }); });
  } catch (...) {
    fail();
  }
  run_batches();
} catch (...) {
  fail();
}

void Batcher::run_batches() try {
  Lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [&] {
      return is_closed_ || (!waiting_.empty() && (is_flushing_ || waiting_faces_ >= batch_faces_));
    });
    if (waiting_.empty()) return;
    process_next(lock);
  }
} catch (...) {
  fail();
}

void Batcher::fail() {
  {
    const Lock lock(mutex_);
    if (!failure_) failure_ = std::current_exception();
    waiting_.clear();
    is_closed_ = true;
    changed_.notify_all();
  }
  stop_();
}

// Gives up the lock meanwhile.
void Batcher::process_next(Lock& lock) {
  std::vector<Item> batch;
  std::size_t faces = 0;
  do {
    faces += weight_in_faces(batch.emplace_back(std::move(waiting_.front())));
    waiting_.pop_front();
  } while (!waiting_.empty() && faces + weight_in_faces(waiting_.front()) <= batch_faces_);
  waiting_faces_ -= faces;
  is_flushing_ = is_flushing_ && !waiting_.empty();
  lock.unlock();
  process_(batch, *backend_);
  batch.clear();
  lock.lock();
}

void Batcher::process_here(Lock& lock) {
  while (backend_ != nullptr && batch_faces_ == 0 && !waiting_.empty()) process_next(lock);
}

void Batcher::add(Item item) {
  Lock lock(mutex_);
  if (is_closed_) return;
  if (backend_ == nullptr && !thread_.joinable()) start();
  if (backend_ != nullptr && batch_faces_ == 0) {
    lock.unlock();
    process_(std::span(&item, 1), *backend_);
    lock.lock();
    return process_here(lock);
  }
  // The file and what parsing made of it are gone, and a batch needs thousands of small meshes.
  constexpr std::uint64_t kBytesPerFace = 256;
  const std::size_t faces = weight_in_faces(item);
  item.memory.shrink_to(kBytesPerFace * faces);
  waiting_.push_back(std::move(item));
  waiting_faces_ += faces;
  if (waiting_faces_ >= batch_faces_) changed_.notify_all();
}

void Batcher::flush() {
  Lock lock(mutex_);
  changed_.wait(lock, [&] { return backend_ != nullptr || waiting_.empty(); });
  is_flushing_ = !waiting_.empty();
  changed_.notify_all();
  process_here(lock);
}

void Batcher::finish() {
  {
    const Lock lock(mutex_);
    is_closed_ = true;
    changed_.notify_all();
  }
  if (thread_.joinable()) thread_.join();
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace shapedex
