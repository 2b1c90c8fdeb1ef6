#include "host/mesh/packed/archive_reader.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <algorithm>
#include <clocale>
#include <utility>

#include "host/mesh/flaws.h"
#include "host/mesh/formats.h"
#include "host/mesh/huge_pages.h"
#include "host/mesh/unicode.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

constexpr std::size_t kBlockBytes = 1 << 16;
constexpr std::size_t kZipHeaderBytes = 30;

// libarchive turns names into the thread's character set, and loses those that do not fit it.
// So that is UTF-8 for as long as the result lives.
[[nodiscard]] std::unique_ptr<std::remove_pointer_t<locale_t>, locale_t (*)(locale_t)> use_utf8() {
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  return {uselocale(utf8), uselocale};
}

[[noreturn]] void refuse_expansion() {
  throw DataError(
      fmt::format("it unpacks to over {} times its packed size, the limit", kMaxExpansion));
}

[[noreturn]] void refuse_size(std::uint64_t limit) {
  throw DataError(fmt::format("it unpacks to over the limit of {} bytes", limit));
}

// Older libarchive takes the upper bits of Windows' attributes in a 7z, which cloud drives
// set, for a Unix file type.
bool is_file(archive_entry* header) {
  const auto type = archive_entry_filetype(header);
  return type == AE_IFREG || type == 0 || archive_entry_hardlink(header) != nullptr ||
         (archive_entry_size(header) > 0 && type != AE_IFDIR && type != AE_IFLNK);
}

}  // namespace

std::string plain_member_path(std::string_view path) {
  return (std::filesystem::path("/") / composed(path)).lexically_normal().relative_path();
}

ArchiveReader::ArchiveReader(ByteSource source, std::string_view name)
    : source_(std::move(source)), packed_block_(kBlockBytes), archive_(nullptr, archive_read_free) {
  if (packing_of(name) == Packing::kSingleFile) single_file_ = without_ending(base_name(name));
  const std::string opening = source_.read(0, 128);
  refuse_placeholder(opening);
  if (opening.starts_with("\x1f\x8b")) {
    gunzipped_block_.resize(kBlockBytes);
    gunzip_.emplace([this] { return next_packed_block(); });
  } else if (single_file_.empty()) {
    rar_ = read_rar_headers(source_);
    auto directory = read_zip_directory(source_);
    lacks_directory_ = !directory && opening.starts_with(kZipHeaderSignature);
    if (directory) zip_members_ = std::move(*directory);
  }
  open();
}

void ArchiveReader::open() {
  const auto utf8 = use_utf8();
  position_ = 0;
  archive_.reset(archive_read_new());
  archive* const handle = archive_.get();
  if (handle == nullptr) throw std::bad_alloc();
  archive_read_support_filter_bzip2(handle);
  archive_read_support_filter_xz(handle);
  archive_read_support_filter_zstd(handle);
  if (lacks_directory_) {
    archive_read_support_format_zip_streamable(handle);
  } else if (single_file_.empty()) {
    archive_read_support_format_tar(handle);
    archive_read_support_format_zip_seekable(handle);  // The streaming one can miss a truncation.
    archive_read_support_format_7zip(handle);
    archive_read_support_format_rar(handle);
    archive_read_support_format_rar5(handle);
    archive_read_set_format_option(handle, "zip", "mac-ext", nullptr);
  } else {
    archive_read_support_format_raw(handle);
  }
  archive_read_set_callback_data(handle, this);
  archive_read_set_read_callback(handle, [](archive*, void* data, const void** into) -> la_ssize_t {
    auto& self = *static_cast<ArchiveReader*>(data);
    try {
      const std::string_view block = self.next_block();
      *into = block.data();
      return block.size();
    } catch (...) {
      self.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  });
  if (!gunzip_) {
    archive_read_set_seek_callback(handle, [](archive*, void* data, la_int64_t by, int whence) {
      auto& self = *static_cast<ArchiveReader*>(data);
      const std::uint64_t from = whence == SEEK_END   ? self.source_.size
                                 : whence == SEEK_CUR ? self.position_
                                                      : 0;
      self.position_ = std::min(from + by, self.source_.size);
      return static_cast<la_int64_t>(self.position_);
    });
    archive_read_set_skip_callback(handle, [](archive*, void* data, la_int64_t by) {
      auto& self = *static_cast<ArchiveReader*>(data);
      by = std::min<std::uint64_t>(by, self.source_.size - self.position_);
      self.position_ += by;
      return by;
    });
  }
  if (archive_read_open1(handle) != ARCHIVE_OK) fail();
}

// An error ends libarchive's work for good, so a new reader goes to where the last one was.
void ArchiveReader::reopen(bool unpack_all) {
  const auto utf8 = use_utf8();
  open();
  archive_entry* header = nullptr;
  std::vector<char> block(unpack_all ? kBlockBytes : 0);
  for (std::size_t i = 0; i < headers_read_; ++i) {
    while (unpack_all && i > 0 &&
           archive_read_data(archive_.get(), block.data(), kBlockBytes) > 0) {
    }
    if (archive_read_next_header(archive_.get(), &header) < ARCHIVE_WARN) fail();
  }
}

// Hides a zip member's damaged header from libarchive, and returns false if that cannot help.
// Damage tends to span many members, so the first call also hides the later headers that are bad.
bool ArchiveReader::mask_header(std::size_t member) {
  if (failure_ || !is(ARCHIVE_FORMAT_ZIP) || member >= zip_members_.size()) return false;
  if (!masked_.insert(zip_members_[member].offset).second) return false;
  if (masked_.size() > 1) return true;
  for (const ZipMember& later : std::span(zip_members_).subspan(member + 1)) {
    if (source_.read(later.offset, kZipHeaderSignature.size()) != kZipHeaderSignature)
      masked_.insert(later.offset);
  }
  return true;
}

std::string_view ArchiveReader::next_packed_block() {
  const std::size_t count =
      source_.read_at(position_, std::as_writable_bytes(std::span(packed_block_)));
  for (auto mask = masked_.lower_bound(position_ - std::min(position_, kZipHeaderBytes));
       mask != masked_.end() && *mask < position_ + count; ++mask) {
    for (std::size_t i = 0; i < kZipHeaderBytes; ++i) {
      if (const std::uint64_t at = *mask + i - position_; at < count)
        packed_block_[at] = i < kZipHeaderSignature.size() ? kZipHeaderSignature[i] : '\0';
    }
  }
  position_ += count;
  return {packed_block_.data(), count};
}

std::string_view ArchiveReader::next_block() {
  if (!gunzip_) return next_packed_block();
  return {gunzipped_block_.data(), gunzip_->read(gunzipped_block_)};
}

bool ArchiveReader::is(int format) const {
  return (archive_format(archive_.get()) & ARCHIVE_FORMAT_BASE_MASK) == format;
}

void ArchiveReader::fail() {
  if (failure_) std::rethrow_exception(failure_);
  const char* const text = archive_error_string(archive_.get());
  std::string_view reason = text != nullptr ? text : "it ends too soon";
  reason = reason.substr(0, reason.find('\n'));
  throw DataError(fmt::format("the archive is damaged, truncated or locked: {}", reason));
}

// False at the end.
bool ArchiveReader::next_header(archive_entry*& header) {
  const bool has_directory = !zip_members_.empty() && is(ARCHIVE_FORMAT_ZIP);
  // A header with a wrong size shows only when its member is read or passed.
  if (std::exchange(must_reopen_, false) ||
      (has_directory && archive_read_data_skip(archive_.get()) == ARCHIVE_FATAL)) {
    mask_header(headers_read_ - 1);
    reopen();
  }
  int status = archive_read_next_header(archive_.get(), &header);
  if (status < ARCHIVE_WARN && mask_header(headers_read_)) {
    reopen();
    status = archive_read_next_header(archive_.get(), &header);
  }
  if (status == ARCHIVE_EOF) return false;
  if (status != ARCHIVE_OK && status != ARCHIVE_WARN) fail();
  ++headers_read_;
  return true;
}

// Names that are not UTF-8 are in DOS's character set, as zip and RAR specify, or in a tar Latin-1.
std::string ArchiveReader::name_as_utf8(std::string_view stored) const {
  std::optional<std::string> name = in_normal_form(stored, NormalForm::kComposed);
  if (!name) name = decoded(stored, is(ARCHIVE_FORMAT_TAR) ? "ISO-8859-1" : "CP437");
  std::string path = name.value_or("");
  if (is(ARCHIVE_FORMAT_ZIP) && path.find('/') == std::string::npos)
    std::ranges::replace(path, '\\', '/');
  return plain_member_path(path);
}

ArchiveReader::Entry ArchiveReader::entry_of(archive_entry* header) {
  const char* name = archive_entry_pathname(header);
  if (is(ARCHIVE_FORMAT_ZIP) && headers_read_ <= zip_members_.size()) {
    const ZipMember& listed = zip_members_[headers_read_ - 1];
    name = listed.name.c_str();
    if (masked_.contains(listed.offset)) fault_ = "the archive is damaged at this member's header";
  }
  if (fault_.empty() && archive_entry_is_data_encrypted(header) != 0)
    fault_ = "it is locked with a password";
  if (rar_) {
    const auto found = rar_->checksums.find(archive_filter_bytes(archive_.get(), 0));
    checksum_ = found == rar_->checksums.end() ? std::nullopt : std::optional(found->second);
  }
  if (name == nullptr || *name == '\0') {
    fault_ = "its name cannot be decoded";
    return {fmt::format("member {}", headers_read_), claimed_size_, {}, false};
  }
  const char* const link = archive_entry_hardlink(header);
  return {name_as_utf8(name), claimed_size_, link != nullptr ? name_as_utf8(link) : ""};
}

void ArchiveReader::check_end() {
  // A tar ends before the gzip checksum that covers it.
  for (std::uint64_t rest = 0; gunzip_ && rest < kFreeMemberBytes; rest += kBlockBytes) {
    if (next_block().empty()) break;
  }
  if (lacks_directory_) throw DataError("the archive is damaged or truncated: it has no directory");
  if (rar_ && !rar_->is_whole)
    throw DataError("the archive is damaged, truncated or one volume of several");
}

std::optional<ArchiveReader::Entry> ArchiveReader::next() {
  const auto utf8 = use_utf8();
  fault_ = {};
  for (archive_entry* header = nullptr;;) {
    if (unpacked_ > kFreeArchiveBytes + kMaxExpansion * source_.size) refuse_expansion();
    if (!next_header(header)) break;
    claimed_size_ = std::max<la_int64_t>(archive_entry_size(header), 0);
    if (!is(ARCHIVE_FORMAT_ZIP)) unpacked_ += claimed_size_;
    if (!single_file_.empty()) return Entry{single_file_, 0, {}};
    if (is_file(header)) return entry_of(header);
  }
  check_end();
  return std::nullopt;
}

std::ptrdiff_t ArchiveReader::read_block(std::span<char> block) {
  const la_ssize_t count = archive_read_data(archive_.get(), block.data(), block.size());
  const bool is_first = !std::exchange(has_read_, true);
  if (count != ARCHIVE_FATAL || !is_first || !is(ARCHIVE_FORMAT_7ZIP) || failure_) return count;
  // libarchive takes a 7z for truncated if the members that it passed end where its buffer does.
  reopen(true);
  return read_block(block);
}

void ArchiveReader::check_entry(std::uint64_t limit) const {
  if (!fault_.empty()) throw DataError(std::string(fault_));
  if (claimed_size_ > limit) refuse_size(limit);
  if (claimed_size_ > kFreeMemberBytes + kMaxExpansion * source_.size) refuse_expansion();
}

void ArchiveReader::read(const std::function<void(std::string_view)>& take, std::uint64_t limit) {
  check_entry(limit);
  const std::uint64_t start = position_;
  std::vector<char> block(std::min(kBlockBytes, claimed_size_ > 0 ? claimed_size_ : kBlockBytes));
  uLong checksum = 0;
  for (std::uint64_t total = 0;;) {
    const std::ptrdiff_t count = read_block(block);
    if (count == 0 && checksum_ && (checksum != *checksum_ || total < claimed_size_))
      throw DataError(
          "the archive is damaged, truncated or locked: this member's checksum is wrong");
    if (count == 0) return;
    if (count < 0) {
      // Its other members may be whole.
      must_reopen_ = count == ARCHIVE_FATAL && is(ARCHIVE_FORMAT_ZIP);
      fail();
    }
    total += count;
    if (checksum_) checksum = crc32(checksum, reinterpret_cast<Bytef*>(block.data()), count);
    if (is(ARCHIVE_FORMAT_ZIP) || !single_file_.empty()) unpacked_ += count;
    if (total > limit) refuse_size(limit);
    const std::uint64_t packed = position_ - std::min(start, position_);
    if (total > kFreeMemberBytes + kMaxExpansion * packed) refuse_expansion();
    take({block.data(), static_cast<std::size_t>(count)});
  }
}

std::string ArchiveReader::read_all(std::uint64_t limit) {
  check_entry(limit);
  std::string bytes;
  reserve_in_huge_pages(bytes, claimed_size_);
  read([&](std::string_view piece) { bytes += piece; }, limit);
  return bytes;
}

}  // namespace shapedex
