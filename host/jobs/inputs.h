// Hashes of what a job reads.
#pragma once

#include <map>
#include <string>

#include "host/io/file.h"
#include "shapedex/index.h"

namespace shapedex::jobs {

struct IndexState {
  fs::path folder;
  /// Of all that a command can see in it. Empty in a plan, if it is yet to be updated.
  std::string fingerprint{};
  std::string contents_hash{};  ///< Of its models' names and files, whatever the recipe.
  Recipe recipe{};
  std::uint64_t models = 0;
  std::vector<SkippedFile> skipped{};

  static IndexState of(const fs::path& folder);
};

/// Differs from one build of the program to the next, since its results may.
const std::string& build_fingerprint();

/// Each is read once. A hash is empty for a file that is not there yet.
class InputHashes {
 public:
  /// With the names beside a matrix. An index counts as a file.
  const std::string& of_file(const fs::path& path);
  /// With its companions.
  const std::string& of_mesh(const fs::path& path);

  [[nodiscard]] const std::map<std::string, std::string>& all() const { return hashes_; }

 private:
  std::map<std::string, std::string> hashes_;
};

}  // namespace shapedex::jobs
