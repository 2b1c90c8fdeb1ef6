#include "host/runtime/tasks.h"

#include <algorithm>
#include <vector>

namespace shapedex {

FanOut::FanOut(Errand errand, const std::function<void(Packer&)>& pack_shared, Call& call)
    : call_(&call) {
  Packer shared;
  pack_shared(shared.put(errand, call.device()));
  if (call.cluster()->workers() == 0) call.note("waiting for the cluster's first worker");
  queue_ = call.cluster()->open(shared.seal());
}

std::size_t FanOut::ample_tasks(const Call& call) {
  return std::max<std::size_t>(16, 4 * call.cluster()->workers());
}

std::size_t FanOut::tasks_for(double core_seconds, const Call& call) {
  constexpr double kMostCoreSeconds = 300;
  return std::max(ample_tasks(call), static_cast<std::size_t>(core_seconds / kMostCoreSeconds));
}

void FanOut::submit(Packer& task, std::function<void(Unpacker&)> take) {
  while (takers_.size() >= ample_tasks(*call_)) take_oldest();
  queue_->push(task.seal());
  takers_.push_back(std::move(take));
}

void FanOut::finish() {
  while (!takers_.empty()) take_oldest();
}

void FanOut::take_oldest() {
  std::optional<std::string> answer;
  while (!answer) {
    call_->report(progress);
    answer = queue_->pop();
  }
  Unpacker envelope(*answer);
  for (const std::string& note : envelope.get<std::vector<std::string>>()) {
    if (notes_.insert(note).second) call_->note("on a worker: " + note);
  }
  const auto sealed = envelope.get<std::string>();
  answer.reset();
  Unpacker result(sealed);
  takers_.front()(result);
  takers_.pop_front();
}

}  // namespace shapedex
