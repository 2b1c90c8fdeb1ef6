#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "tests/support/scratch_folder.h"

namespace shapedex::testing {

struct Outcome {
  int status;  ///< The exit status, or minus the signal that ended it.
  std::string out;
  std::string err;
};

/// The built `shapedex`, running in a folder.
class Command {
 public:
  /// A write that would take a file past `file_size_limit` fails, as on a full disk.
  Command(const std::filesystem::path& folder, std::vector<std::string> arguments,
          std::uint64_t file_size_limit = UINT64_MAX);

  void signal(int number) const;
  Outcome wait() const;

 private:
  ScratchFolder streams_;
  pid_t process_;
};

}  // namespace shapedex::testing
