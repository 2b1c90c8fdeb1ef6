#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace shapedex {

/// Bytes that can be read in any order, from a file or from memory. Copies share them.
struct ByteSource {
  static ByteSource of_file(const std::filesystem::path& path);
  static ByteSource of_string(std::string bytes);
  /// The bytes must outlive the source.
  static ByteSource of_view(std::string_view bytes);

  /// A range of the source. It is shorter than `count` only where the source ends.
  [[nodiscard]] std::string read(std::uint64_t offset, std::uint64_t count) const;
  /// The same, added to the end of `bytes`.
  void append_to(std::string& bytes, std::uint64_t offset, std::uint64_t count) const;

  std::uint64_t size = 0;
  std::function<std::size_t(std::uint64_t offset, std::span<std::byte> into)> read_at;
};

}  // namespace shapedex
