#include "host/cluster/fan_out.h"

#include <algorithm>
#include <vector>

namespace shapedex {

FanOut::FanOut(Errand errand, const std::function<void(Packer&)>& pack_shared, Job& job)
    : job_(&job) {
  Packer shared;
  pack_shared(shared.put(errand, job.device()));
  if (job.cluster()->workers() == 0) job.note("waiting for the cluster's first worker");
  queue_ = job.cluster()->open(shared.seal());
}

std::size_t FanOut::ample_tasks(const Job& job) {
  return std::max<std::size_t>(16, 4 * job.cluster()->workers());
}

std::size_t FanOut::tasks_for(double core_seconds, const Job& job) {
  constexpr double kMostCoreSeconds = 300;
  return std::max(ample_tasks(job), static_cast<std::size_t>(core_seconds / kMostCoreSeconds));
}

void FanOut::submit(Packer& task, std::function<void(Unpacker&)> take) {
  while (takers_.size() >= ample_tasks(*job_)) take_oldest();
  queue_->push(task.seal());
  takers_.push_back(std::move(take));
}

void FanOut::finish() {
  while (!takers_.empty()) take_oldest();
}

void FanOut::take_oldest() {
  std::optional<std::string> answer;
  while (!answer) {
    job_->report(progress);
    answer = queue_->pop();
  }
  Unpacker envelope(*answer);
  for (const std::string& note : envelope.get<std::vector<std::string>>()) {
    if (notes_.insert(note).second) job_->note("on a worker: " + note);
  }
  const auto sealed = envelope.get<std::string>();
  answer.reset();
  Unpacker result(sealed);
  takers_.front()(result);
  takers_.pop_front();
}

}  // namespace shapedex
