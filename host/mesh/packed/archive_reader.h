#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "host/mesh/byte_source.h"
#include "host/mesh/packed/gunzip.h"
#include "host/mesh/packed/rar_headers.h"
#include "host/mesh/packed/zip_directory.h"
#include "host/mesh/reader_limits.h"

struct archive;
struct archive_entry;

namespace shapedex {

/// A path inside an archive as "a/b.stl", however it was spelled: "./a//b.stl", "/a/b.stl".
/// Accented letters are composed.
std::string plain_member_path(std::string_view path);

/// The files of one archive in their stored order, through libarchive, with limits on expansion.
class ArchiveReader {
 public:
  struct Entry {
    std::string path;
    std::uint64_t size = 0;  ///< As the archive claims; 0 if it does not.
    std::string same_as;     ///< The earlier entry that holds the bytes of a hard link.
    bool has_name = true;    ///< If not, `path` is made up, and `read` says why.
  };

  /// The name tells a single compressed file from a container, whose kind its content tells.
  ArchiveReader(ByteSource source, std::string_view name);
  ArchiveReader(const ArchiveReader&) = delete;

  /// Regular files only, with names in UTF-8.
  std::optional<Entry> next();
  /// Hands over the current entry in pieces.
  void read(const std::function<void(std::string_view)>& take, std::uint64_t limit = kMaxFileBytes);
  std::string read_all(std::uint64_t limit = kMaxFileBytes);
  /// Bytes that came out so far, or had to be unpacked in order to be passed.
  [[nodiscard]] std::uint64_t unpacked() const { return unpacked_; }

 private:
  void open();
  void reopen(bool unpack_all = false);
  bool next_header(archive_entry*& header);
  bool mask_header(std::size_t member);
  void check_end();
  Entry entry_of(archive_entry* header);
  [[nodiscard]] std::string name_as_utf8(std::string_view stored) const;
  std::ptrdiff_t read_block(std::span<char> block);
  void check_entry(std::uint64_t limit) const;
  std::string_view next_packed_block();
  std::string_view next_block();
  [[nodiscard]] bool is(int format) const;
  [[noreturn]] void fail();

  ByteSource source_;
  std::string single_file_;  ///< Its name, if this is no container.
  std::optional<RarHeaders> rar_;
  std::optional<std::uint32_t> checksum_;  ///< Of the current entry, if it is ours to compare.
  std::vector<ZipMember> zip_members_;
  bool lacks_directory_ = false;  ///< Such a zip is read from header to header.
  /// The offsets of zip headers that libarchive is shown blank ones for, so that it goes on.
  std::set<std::uint64_t> masked_;
  std::uint64_t position_ = 0;
  std::vector<char> packed_block_;
  std::vector<char> gunzipped_block_;
  std::optional<Gunzip> gunzip_;
  std::exception_ptr failure_;  ///< From a callback; it cannot pass through C.
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  std::size_t headers_read_ = 0;
  std::uint64_t claimed_size_ = 0;
  std::uint64_t unpacked_ = 0;
  std::string_view fault_;  ///< Why the current entry cannot be read, if that is known.
  bool has_read_ = false;
  bool must_reopen_ = false;
};

}  // namespace shapedex
