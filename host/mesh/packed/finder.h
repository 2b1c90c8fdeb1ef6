#pragma once

#include <deque>
#include <mutex>
#include <unordered_map>

#include "host/mesh/packed/walk.h"

namespace shapedex {

/// How the DataError for a path that is not in the archive begins.
inline constexpr std::string_view kNoSuchMember = "the archive holds no file ";

/// Reads members by name, for any thread. A compressed tar can only be read from its start, but
/// models ask for their buffers in roughly the stored order. So each request resumes the pass that
/// the last one made, and the buffers that it passed most recently are cached.
class MemberFinder {
 public:
  enum class Use { kOnce, kOften };

  MemberFinder(ByteSource source, std::string name, Use use)
      : source_(std::move(source)), name_(std::move(name)), use_(use) {}

  /// Throws a DataError if there is no such member.
  std::string read(const std::string& path);

 private:
  std::string find(const std::string& path);
  void keep(const std::string& path, const std::string& bytes);

  ByteSource source_;
  std::string name_;
  Use use_;
  std::mutex mutex_;
  std::optional<ArchiveWalk> walk_;
  std::size_t passed_ = 0;
  std::unordered_map<std::string, std::size_t> places_;
  bool knows_all_places_ = false;
  std::unordered_map<std::string, std::string> kept_;
  std::deque<std::string> oldest_first_;
  std::uint64_t kept_bytes_ = 0;
};

}  // namespace shapedex
