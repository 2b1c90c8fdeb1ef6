#include "tests/host/command.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "host/io/file.h"
#include "host/io/this_code.h"

namespace shapedex::testing {

Command::Command(const fs::path& folder, std::vector<std::string> arguments,
                 std::uint64_t file_size_limit) {
  arguments.insert(arguments.begin(), file_of_this_code().replace_filename("shapedex"));
  std::vector<char*> words;
  for (std::string& argument : arguments) words.push_back(argument.data());
  words.push_back(nullptr);
  const File out(streams_ / "out", O_WRONLY | O_CREAT);
  const File err(streams_ / "err", O_WRONLY | O_CREAT);
  const rlimit limit{file_size_limit, file_size_limit};
  process_ = fork();
  if (process_ < 0) throw_file_error("start", arguments.front());
  if (process_ > 0) return;
  dup2(out.descriptor(), STDOUT_FILENO);
  dup2(err.descriptor(), STDERR_FILENO);
  setrlimit(RLIMIT_FSIZE, &limit);
  std::signal(SIGINT, SIG_DFL);
  if (chdir(folder.c_str()) == 0) execv(words[0], words.data());
  _exit(127);
}

void Command::signal(int number) const { kill(process_, number); }

Outcome Command::wait() const {
  int status = 0;
  waitpid(process_, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read_file(streams_ / "out"),
          read_file(streams_ / "err")};
}

}  // namespace shapedex::testing
