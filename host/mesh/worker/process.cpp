#include "host/mesh/worker/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <utility>
#include <vector>

#include "host/io/file.h"
#include "host/io/this_code.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

// Returns posix_spawn's error number.
int spawn(const fs::path& program, int socket, pid_t& id) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, socket, WorkerChannel::kWorkerDescriptor);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_RDWR, 0);
  }
  posix_spawn_file_actions_addclosefrom_np(&files, WorkerChannel::kWorkerDescriptor + 1);
  posix_spawnattr_t settings;
  posix_spawnattr_init(&settings);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&settings, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&settings, &signals);
  posix_spawnattr_setflags(&settings,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  char* const arguments[] = {const_cast<char*>(program.c_str()), nullptr};
  const int error = posix_spawn(&id, program.c_str(), &files, &settings, arguments, environ);
  posix_spawnattr_destroy(&settings);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

}  // namespace

fs::path find_worker_program(std::string_view name) {
  const char* const chosen = secure_getenv("SHAPEDEX_WORKER");
  if (chosen != nullptr && name == kWorkerProgram) return chosen;
  static const fs::path here = file_of_this_code().parent_path();
  // Debian keeps libraries one folder deeper, under the architecture's name.
  std::vector folders{here, here / "../libexec", here / "../../libexec"};
  if (chosen != nullptr) folders.insert(folders.begin(), fs::path(chosen).parent_path());
#ifdef SHAPEDEX_WORKER_FOLDER
  folders.emplace_back(SHAPEDEX_WORKER_FOLDER);
#endif
  for (const fs::path& folder : folders) {
    fs::path program = folder / name;
    if (access(program.c_str(), X_OK) == 0) return program;
  }
  throw FileError(
      fmt::format("this format needs the program {}, which is not in {}; copy it there, or set "
                  "SHAPEDEX_WORKER to the path of {} in its folder",
                  name, here.string(), kWorkerProgram));
}

WorkerProcess::WorkerProcess(const fs::path& program) : parent_(getpid()) {
  int sockets[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0) {
    throw_file_error("start", program);
  }
  channel_.emplace(sockets[0]);
  const int error = spawn(program, sockets[1], id_);
  close(sockets[1]);
  errno = error;
  if (error != 0) throw_file_error("start", program);
  try {
    channel_->set_timeout(std::chrono::minutes(1));
    const auto version = channel_->receive_value<std::uint64_t>(channel_->receive_head(),
                                                                WorkerChannel::Kind::kHello);
    if (version != WorkerChannel::kVersion) throw WorkerChannel::Broken();
  } catch (const std::exception&) {
    end();
    throw FileError(fmt::format("{} does not start, or is of another version", program.string()));
  }
}

bool WorkerProcess::is_ours() const { return getpid() == parent_; }

int WorkerProcess::wait() {
  int status = 0;
  const pid_t id = std::exchange(id_, 0);
  const bool known = TEMP_FAILURE_RETRY(waitpid(id, &status, 0)) == id;
  return known && WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

// A program that reaps all its children may have freed the id for another process.
void WorkerProcess::end() {
  if (id_ == 0 || !is_ours() || waitpid(id_, nullptr, WNOHANG) != 0) return;
  kill(id_, SIGKILL);
  wait();
}

}  // namespace shapedex
