#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host/mesh/byte_source.h"
#include "host/mesh/packed/gunzip.h"
#include "host/mesh/reader_limits.h"

struct archive;

namespace shapedex {

/// A path inside an archive as "a/b.stl", however it was spelled: "./a//b.stl", "/a/b.stl".
std::string plain_member_path(std::string_view path);

/// The files of one archive in their stored order, through libarchive, with limits on expansion.
class Unpacker {
 public:
  struct Entry {
    std::string path;
    std::uint64_t size = 0;  ///< As the archive claims; 0 if it does not.
    std::string same_as;     ///< The earlier entry that holds the bytes of a hard link.
  };

  /// The name tells a single compressed file from a container, whose kind its content tells.
  Unpacker(ByteSource source, std::string_view name);
  Unpacker(const Unpacker&) = delete;

  /// Regular files only.
  std::optional<Entry> next();
  /// Hands over the current entry in pieces.
  void read(const std::function<void(std::string_view)>& take, std::uint64_t limit = kMaxFileBytes);
  std::string read_all(std::uint64_t limit = kMaxFileBytes);
  /// Bytes that came out so far, or had to be unpacked in order to be passed.
  [[nodiscard]] std::uint64_t unpacked() const { return unpacked_; }

 private:
  void open();
  void check_claimed_size(std::uint64_t limit) const;
  std::string_view next_packed_block();
  std::string_view next_block();
  [[nodiscard]] bool is_zip() const;
  [[noreturn]] void fail();

  ByteSource source_;
  std::string single_file_;  ///< Its name, if this is no container.
  std::uint64_t position_ = 0;
  std::vector<char> packed_block_;
  std::vector<char> gunzipped_block_;
  std::optional<Gunzip> gunzip_;
  std::exception_ptr failure_;  ///< From a callback; it cannot pass through C.
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  std::size_t headers_read_ = 0;
  std::uint64_t claimed_size_ = 0;
  std::uint64_t unpacked_ = 0;
  bool must_reopen_ = false;
};

}  // namespace shapedex
