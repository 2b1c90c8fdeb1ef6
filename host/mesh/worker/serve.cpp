#include "host/mesh/worker/serve.h"

#include <fmt/core.h>
#include <malloc.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <thread>

#include "host/mesh/worker/channel.h"

namespace shapedex {
namespace {

using Kind = WorkerChannel::Kind;

// PR_SET_PDEATHSIG would fire when the thread that started the worker ends. The socket tells at
// once, unless a forked copy of the parent holds it open.
void exit_with_parent() {
  std::thread([parent = getppid()] {
    constexpr int kMilliseconds = 500;
    pollfd socket{WorkerChannel::kWorkerDescriptor, POLLRDHUP, 0};
    while (poll(&socket, 1, kMilliseconds) <= 0 && getppid() == parent) {
    }
    _exit(0);
  }).detach();
}

void limit_memory([[maybe_unused]] std::uint64_t bytes) {
#ifndef __SANITIZE_ADDRESS__  // Its shadow memory would count.
  rlimit limit{};
  getrlimit(RLIMIT_DATA, &limit);
  limit.rlim_cur = std::min<rlim_t>(bytes, limit.rlim_max);
  setrlimit(RLIMIT_DATA, &limit);
#endif
}

// Returns what was left. At zero, SIGPROF ends the process.
double set_processor_timer(double seconds) {
  const auto microseconds = static_cast<std::int64_t>(seconds * 1e6);
  const itimerval timer{{}, {microseconds / 1'000'000, microseconds % 1'000'000}};
  itimerval before{};
  setitimer(ITIMER_PROF, &timer, &before);
  return before.it_value.tv_sec + before.it_value.tv_usec / 1e6;
}

void send_objects(const WorkerChannel& channel, std::span<const RawObject> objects) {
  std::vector<SentObject> sent;
  std::string names;
  for (const auto& [name, first_face, end_face, count] : objects) {
    sent.push_back({static_cast<std::uint32_t>(name.size()), first_face, end_face, count});
    names += name;
  }
  channel.send(Kind::kBytes, sent);
  channel.send(Kind::kBytes, names);
}

void answer_request(const WorkerChannel& channel, RawMesh (*import)(ModelFile&)) {
  const auto limits = channel.receive_value<WorkerLimits>(channel.receive_head(), Kind::kImport);
  std::uint64_t size = 0;
  const auto receive_file = [&] {
    const WorkerChannel::Head head = channel.receive_head();
    limit_memory(limits.bytes_for(size += head.size));
    set_processor_timer(set_processor_timer(0) + limits.seconds_for(head.size) - limits.seconds);
    return channel.receive<std::string>(head, Kind::kBytes);
  };
  const auto read_companion = [&](std::string_view reference) {
    channel.send(Kind::kReference, reference);
    return Companion{std::string(reference), receive_file()};
  };
  set_processor_timer(limits.seconds);
  try {
    ModelFile file{channel.receive<std::string>(channel.receive_head(), Kind::kBytes),
                   receive_file(), read_companion};
    const RawMesh mesh = import(file);
    set_processor_timer(0);
    channel.send_value(Kind::kMesh, mesh.metres_per_unit);
    channel.send(Kind::kBytes, mesh.vertices);
    channel.send(Kind::kBytes, mesh.faces);
    send_objects(channel, mesh.objects);
  } catch (const std::bad_alloc&) {
    channel.send(Kind::kRefusal, fmt::format("importing it takes over {} MiB of memory, the limit",
                                             limits.bytes_for(size) >> 20));
  } catch (const std::exception& error) {
    constexpr std::size_t kLongest = 300;
    channel.send(Kind::kRefusal, std::string_view(error.what()).substr(0, kLongest));
  }
}

}  // namespace

int serve(RawMesh (*import)(ModelFile& file)) try {
  struct stat status {};
  if (fstat(WorkerChannel::kWorkerDescriptor, &status) != 0 || !S_ISSOCK(status.st_mode)) {
    fmt::print(stderr, "shapedex starts this program itself, to import models.\n");
    return 2;
  }
  const rlimit no_core_dumps{};
  setrlimit(RLIMIT_CORE, &no_core_dumps);
  std::ofstream("/proc/self/oom_score_adj") << 1000;  // Short of memory, Linux kills us first.
  exit_with_parent();
  const WorkerChannel channel(WorkerChannel::kWorkerDescriptor);
  channel.send_value(Kind::kHello, WorkerChannel::kVersion);
  while (true) {
    answer_request(channel, import);
    malloc_trim(0);
  }
} catch (const WorkerChannel::Broken&) {
  return 0;
}

}  // namespace shapedex
