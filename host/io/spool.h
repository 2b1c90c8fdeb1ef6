#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <map>
#include <mutex>

#include "host/io/file.h"
#include "shapedex/error.h"

namespace shapedex {

/// Byte strings by key, kept in a temporary file that has no name and so cannot be left behind.
template <class Key>
class Spool {
 public:
  /// The file is made at this path with a random suffix.
  explicit Spool(const fs::path& prefix) : file_(nameless_file(prefix.string() + "-XXXXXX")) {}

  /// Threads may add at once, but not while another reads.
  void add(const Key& key, std::string_view bytes) {
    const std::lock_guard lock(mutex_);
    file_.write_at(size_, std::as_bytes(std::span(bytes)));
    ranges_[key] = {std::exchange(size_, size_ + bytes.size()), bytes.size()};
  }

  /// Empty for a key that was not added.
  [[nodiscard]] std::string read(const Key& key) const {
    const auto found = ranges_.find(key);
    if (found == ranges_.end()) return {};
    const auto [offset, size] = found->second;
    std::string bytes(size, '\0');
    if (file_.read_at(offset, std::as_writable_bytes(std::span(bytes))) < size)
      throw FileError("a temporary file was cut short");
    return bytes;
  }

 private:
  static File nameless_file(std::string path) {
    const int descriptor = mkstemp(path.data());
    if (descriptor < 0) throw_file_error("create", path);
    close(descriptor);
    File file(path, O_RDWR);
    unlink(path.c_str());
    return file;
  }

  File file_;
  std::mutex mutex_;
  std::map<Key, std::pair<std::uint64_t, std::size_t>> ranges_;
  std::uint64_t size_ = 0;
};

}  // namespace shapedex
