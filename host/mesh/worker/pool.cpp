#include "host/mesh/worker/pool.h"

#include <fmt/core.h>

#include <csignal>
#include <cstring>

#include "host/io/sequences.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

using Kind = WorkerChannel::Kind;

constexpr std::uint64_t kLongestMessage = 1 << 16;
// The worker times itself. This only catches one that sleeps, or gets next to no processor.
constexpr double kWaitPerSecondAllowed = 30;

bool comes_from_outside(int signal) {
  return signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGQUIT ||
         signal == SIGKILL;
}

std::vector<RawObject> receive_objects(const WorkerChannel& channel, std::size_t faces) {
  const auto sent =
      channel.receive<std::vector<SentObject>>(channel.receive_head(), Kind::kBytes, faces);
  const auto names = channel.receive<std::string>(channel.receive_head(), Kind::kBytes,
                                                  sent.size() * kLongestMessage);
  std::vector<RawObject> objects;
  std::size_t used = 0;
  for (const auto& [name_bytes, first_face, end_face, count] : sent) {
    if (name_bytes > names.size() - used || first_face > end_face || end_face > faces)
      throw WorkerChannel::Broken();
    objects.push_back({names.substr(used, name_bytes), first_face, end_face, count});
    used += name_bytes;
  }
  return objects;
}

}  // namespace

std::unique_ptr<WorkerProcess> WorkerPool::take_idle() {
  const std::lock_guard lock(mutex_);
  std::erase_if(idle_, [](const auto& worker) { return !worker->is_ours(); });
  return idle_.empty() ? nullptr : take_last(idle_);
}

// `size` grows by that of each companion. One that cannot be read fails the model, because it
// holds geometry, and an importer would silently go on without it.
RawMesh WorkerPool::request_import(const WorkerChannel& channel, const ModelFile& file,
                                   std::uint64_t& size) const {
  const auto allow_for = [&](const std::string& bytes) {
    size += bytes.size();
    channel.set_timeout(
        std::chrono::duration<double>(kWaitPerSecondAllowed * limits_.seconds_for(size)));
  };
  allow_for(file.bytes);
  channel.send_value(Kind::kImport, limits_);
  channel.send(Kind::kBytes, file.name);
  channel.send(Kind::kBytes, file.bytes);
  WorkerChannel::Head head = channel.receive_head();
  for (; head.kind == Kind::kReference; head = channel.receive_head()) {
    const auto reference = channel.receive<std::string>(head, Kind::kReference, kLongestMessage);
    const std::string bytes = file.read_companion(reference).bytes;
    allow_for(bytes);
    channel.send(Kind::kBytes, bytes);
  }
  if (head.kind == Kind::kRefusal) {
    throw DataError(channel.receive<std::string>(head, Kind::kRefusal, kLongestMessage));
  }
  RawMesh mesh;
  mesh.metres_per_unit = channel.receive_value<double>(head, Kind::kMesh);
  mesh.vertices =
      channel.receive<decltype(mesh.vertices)>(channel.receive_head(), Kind::kBytes, kMaxVertices);
  mesh.faces =
      channel.receive<decltype(mesh.faces)>(channel.receive_head(), Kind::kBytes, kMaxTriangles);
  mesh.objects = receive_objects(channel, mesh.faces.size());
  return mesh;
}

RawMesh WorkerPool::import(const ModelFile& file) {
  // A used worker may have been killed while idle, or damaged by an earlier file. So only what
  // happens to a new one counts against this file.
  for (std::unique_ptr<WorkerProcess> worker = take_idle();; worker.reset()) {
    const bool is_new = worker == nullptr;
    if (is_new) worker = std::make_unique<WorkerProcess>(program_);
    std::uint64_t size = 0;
    try {
      RawMesh mesh = request_import(worker->channel(), file, size);
      const std::lock_guard lock(mutex_);
      idle_.push_back(std::move(worker));
      return mesh;
    } catch (const WorkerChannel::TimedOut&) {
      throw FileError("the importer stopped answering");
    } catch (const WorkerChannel::Broken& broken) {
      const int signal = broken.has_hung_up ? worker->wait() : 0;
      if (signal == SIGPROF) {
        throw DataError(fmt::format("importing it took over {:.3g} s of processor time, the limit",
                                    limits_.seconds_for(size)));
      }
      if (!is_new) continue;
      const std::string how =
          signal != 0
              ? fmt::format(" ({})", sigdescr_np(signal) != nullptr ? sigdescr_np(signal) : "?")
              : "";
      if (comes_from_outside(signal))
        throw FileError("the importer was stopped from outside" + how);
      throw DataError("the importer crashed on it" + how);
    }
  }
}

}  // namespace shapedex
