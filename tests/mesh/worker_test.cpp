#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "host/mesh/worker/pool.h"
#include "tests/mesh/solid.h"

namespace shapedex::testing {
namespace {

class Workers : public ::testing::Test {
 protected:
  // The id of the process that did it.
  pid_t order(const std::string& text) {
    return static_cast<pid_t>(pool.import({"m", text, nullptr}).metres_per_unit);
  }

  WorkerPool pool{SHAPEDEX_FAULTY_WORKER, {.bytes = 256 << 20}};
};

TEST_F(Workers, AreReusedAndOutliveTheThreadThatStartedThem) {
  pid_t first = 0;
  std::thread([&] { first = order("work"); }).join();
  EXPECT_NE(first, getpid());
  EXPECT_EQ(order("work"), first);
}

TEST_F(Workers, ServeManyThreadsAtOnce) {
  std::vector<std::jthread> threads;
  for (std::size_t size = 3; size < 7; ++size) {
    threads.emplace_back([&, size] {
      const auto companion = [&](std::string_view) {
        return Companion{"", std::string(size, 'x')};
      };
      for (int i = 0; i < 20; ++i)
        EXPECT_EQ(pool.import({"m", "ask", companion}).vertices.size(), size);
    });
  }
}

TEST_F(Workers, AFailureCostsOneFile) {
  std::vector<std::pair<std::string, std::string>> failures{
      {"refuse", "no, thanks"}, {"crash", "crashed on it (Aborted)"}, {"exit", "crashed"}};
#ifndef __SANITIZE_ADDRESS__
  failures.emplace_back("hoard", "over 256 MiB of memory");
#endif
  for (const auto& failure : failures) {
    const pid_t before = order("work");
    EXPECT_THAT([&] { order(failure.first); }, throws<DataError>(failure.second));
    EXPECT_NE(order("work"), before);
  }
}

TEST_F(Workers, AreStoppedAtTheTimeLimit) {
  WorkerPool hasty(SHAPEDEX_FAULTY_WORKER, {.seconds = 0.1});
  EXPECT_THAT(
      [&] {
        hasty.import({"m", "spin", nullptr});
      },
      throws<DataError>("over 0.1 s of processor time"));
  WorkerPool hastier(SHAPEDEX_FAULTY_WORKER, {.seconds = 0.01});
  EXPECT_THAT(
      [&] {
        hastier.import({"m", "sleep", nullptr});
      },
      throws<FileError>("stopped answering"));
}

TEST_F(Workers, WhatIsNotTheFilesFaultIsNoDataError) {
  kill(order("work"), SIGKILL);
  EXPECT_GT(order("work"), 0);
  EXPECT_THAT([&] { order("be killed"); }, throws<FileError>("from outside"));
  const auto missing = [](std::string_view) -> Companion { throw FileError("not there"); };
  EXPECT_THAT([&] { pool.import({"m", "ask", missing}); }, throws<FileError>("not there"));
  for (const char* program : {"/no/such/worker", "/bin/false"}) {
    EXPECT_THAT(
        [&] {
          WorkerPool(program).import({"m", "work", nullptr});
        },
        throws<FileError>(program));
  }
}

TEST_F(Workers, AreOutOfReachOfTheTerminalsInterrupt) {
  const pid_t worker = order("work");
  EXPECT_EQ(getpgid(worker), worker);
}

TEST_F(Workers, RunInAProgramThatIgnoresItsChildren) {
  const auto before = std::signal(SIGCHLD, SIG_IGN);
  EXPECT_THAT([&] { order("crash"); }, throws<DataError>("crashed"));
  EXPECT_GT(order("work"), 0);
  std::signal(SIGCHLD, before);
}

TEST_F(Workers, AreNotSharedWithAForkAndDieWithTheirParent) {
  const pid_t ours = order("work");
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  const pid_t child = fork();
  if (child == 0) {
    const auto report = [&](std::string_view id) {
      const pid_t worker = std::stoi(std::string(id));
      if (write(ends[1], &worker, sizeof worker) < 0) _exit(1);
      return Companion{};
    };
    pool.import({"m", "ask and sleep", report});
    _exit(1);
  }
  close(ends[1]);
  pid_t theirs = 0;
  ASSERT_EQ(read(ends[0], &theirs, sizeof theirs), sizeof theirs);
  close(ends[0]);
  EXPECT_NE(theirs, ours);
  kill(child, SIGKILL);
  EXPECT_EQ(waitpid(child, nullptr, 0), child);
  EXPECT_EQ(waitpid(theirs, nullptr, 0), theirs);
  prctl(PR_SET_CHILD_SUBREAPER, 0);
  EXPECT_EQ(order("work"), ours);
}

}  // namespace
}  // namespace shapedex::testing
