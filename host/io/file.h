#pragma once

#include <sys/stat.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace shapedex {

namespace fs = std::filesystem;

/// Throws a FileError for `errno`: "cannot <action> <path>: <reason>".
[[noreturn]] void throw_file_error(std::string_view action, const fs::path& path);

/// An open file descriptor. Every failure is a FileError that names the file.
class File {
 public:
  /// `flags` are open(2)'s.
  File(fs::path path, int flags);
  File(File&& other) noexcept
      : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}
  ~File();

  [[nodiscard]] const fs::path& path() const { return path_; }
  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] struct stat status() const;
  [[nodiscard]] std::uint64_t size() const { return status().st_size; }

  /// Fewer bytes only at the end of the file.
  [[nodiscard]] std::size_t read_at(std::uint64_t offset, std::span<std::byte> into) const;
  void write_at(std::uint64_t offset, std::span<const std::byte> bytes) const;
  /// Returns once the contents, or a folder's entries, are on the disk.
  void sync() const;
  /// False if another process holds the lock. It ends with this object or this process.
  [[nodiscard]] bool try_lock(bool shared = false) const;

 private:
  fs::path path_;
  int descriptor_;
};

/// A whole regular file. One of more than `limit` bytes is a DataError.
std::string read_file(const fs::path& path, std::uint64_t limit = UINT64_MAX);

}  // namespace shapedex
