// The side of a cluster that hands out tasks.
#include "shapedex/cluster.h"

#include <deque>
#include <set>

#include "host/runtime/tasks.h"

namespace shapedex {
namespace {

class QueuedTasks final : public Tasks {
 public:
  QueuedTasks(std::unique_ptr<TaskQueue> queue, Call& call)
      : call_(&call), queue_(std::move(queue)) {}

  void submit(Packer& input, std::function<void(Unpacker&)> take) override {
    while (takers_.size() >= ample_tasks(*call_)) take_oldest();
    queue_->push(input.seal());
    takers_.push_back(std::move(take));
  }

  void finish() override {
    while (!takers_.empty()) take_oldest();
  }

 private:
  void take_oldest() {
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

  Call* call_;
  std::unique_ptr<TaskQueue> queue_;
  std::deque<std::function<void(Unpacker&)>> takers_;
  std::set<std::string> notes_;
};

}  // namespace

std::unique_ptr<Tasks> Cluster::start(std::string shared, Call& call) {
  if (workers() == 0) call.note("waiting for the cluster's first worker");
  return std::make_unique<QueuedTasks>(open(std::move(shared)), call);
}

}  // namespace shapedex
