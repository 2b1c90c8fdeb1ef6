// Dask as the library's cluster, and a task on one of its workers.
#include "host/python/call.h"
#include "host/python/values.h"

namespace shapedex::python {
namespace {

// A Python object with a `close` method, for threads that do not hold the GIL.
class Resource {
 public:
  explicit Resource(nb::object object) : object_(std::move(object)) {}
  Resource(const Resource&) = delete;
  Resource& operator=(const Resource&) = delete;

  ~Resource() {
    const nb::gil_scoped_acquire gil;
    const nb::object object = std::move(object_);
    try {
      object.attr("close")();
    } catch (nb::python_error& error) {
      error.discard_as_unraisable(object);
    }
  }

  template <class Use>
  auto with(const Use& use) const {
    const nb::gil_scoped_acquire gil;
    try {
      return use(object_);
    } catch (const nb::python_error& error) {
      throw_from_cluster(error);
    }
  }

 private:
  nb::object object_;
};

nb::bytes python_bytes(std::string_view bytes) { return nb::bytes(bytes.data(), bytes.size()); }
std::string_view view_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

class PythonQueue final : public TaskQueue {
 public:
  explicit PythonQueue(nb::object queue) : queue_(std::move(queue)) {}

  void push(std::string task) override {
    queue_.with([&](nb::handle queue) { queue.attr("push")(python_bytes(task)); });
  }

  std::optional<std::string> pop() override {
    return queue_.with([](nb::handle queue) -> std::optional<std::string> {
      const nb::object result = queue.attr("pop")();
      if (result.is_none()) return std::nullopt;
      return std::string(view_of(nb::bytes(result)));
    });
  }

 private:
  Resource queue_;
};

class PythonCluster final : public Cluster {
 public:
  explicit PythonCluster(nb::object cluster) : cluster_(std::move(cluster)) {}

  // Asking the scheduler is a round trip, and an indexing run asks for every file.
  std::size_t workers() override {
    const auto now = std::chrono::steady_clock::now();
    if (now < next_count_) return workers_;
    next_count_ = now + std::chrono::seconds(1);
    return workers_ = cluster_.with(
               [](nb::handle cluster) { return nb::cast<std::size_t>(cluster.attr("workers")()); });
  }

  std::unique_ptr<TaskQueue> open(std::string shared) override {
    return cluster_.with([&](nb::handle cluster) {
      return std::make_unique<PythonQueue>(cluster.attr("open")(python_bytes(shared)));
    });
  }

 private:
  Resource cluster_;
  std::size_t workers_ = 0;
  std::chrono::steady_clock::time_point next_count_;
};

nb::bytes run_python_task(const nb::bytes& shared, const nb::bytes& task, const nb::kwargs& given) {
  const std::string_view shared_bytes = view_of(shared);
  const std::string_view task_bytes = view_of(task);
  Call call(given);
  return python_bytes(call.run([&](const Options& options) {
    return call.worker().run(shared_bytes, task_bytes, options);
  }));
}

}  // namespace

std::unique_ptr<Cluster> connect(nb::handle cluster) {
  return std::make_unique<PythonCluster>(
      nb::module_::import_("shapedex.cluster").attr("DaskCluster")(cluster));
}

std::unique_ptr<Cluster> connect_by_name(const std::string& scheduler) {
  const nb::gil_scoped_acquire gil;
  try {
    return connect(text_of(scheduler));
  } catch (const nb::python_error& error) {
    throw_from_cluster(error);
  }
}

void bind_tasks(nb::module_& module) { module.def("run_task", run_python_task); }

}  // namespace shapedex::python
