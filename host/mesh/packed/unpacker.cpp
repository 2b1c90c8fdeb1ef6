#include "host/mesh/packed/unpacker.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <algorithm>
#include <clocale>
#include <utility>

#include "host/mesh/formats.h"
#include "host/mesh/huge_pages.h"
#include "host/mesh/impostors.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

constexpr std::size_t kBlockBytes = 1 << 16;

// libarchive turns names into the thread's character set, and loses those that do not fit it.
class Utf8Names {
 public:
  Utf8Names() {
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    previous_ = uselocale(utf8);
  }
  Utf8Names(const Utf8Names&) = delete;
  ~Utf8Names() { uselocale(previous_); }

 private:
  locale_t previous_;
};

[[noreturn]] void refuse_expansion() {
  throw DataError(
      fmt::format("it unpacks to over {} times its packed size, the limit", kMaxExpansion));
}

[[noreturn]] void refuse_size(std::uint64_t limit) {
  throw DataError(fmt::format("it unpacks to over the limit of {} bytes", limit));
}

}  // namespace

std::string plain_member_path(std::string_view path) {
  return (std::filesystem::path("/") / path).lexically_normal().relative_path();
}

Unpacker::Unpacker(ByteSource source, std::string_view name)
    : source_(std::move(source)), packed_block_(kBlockBytes), archive_(nullptr, archive_read_free) {
  if (packing_of(name) == Packing::kSingleFile) single_file_ = without_ending(base_name(name));
  std::string opening;
  source_.append_to(opening, 0, 128);
  refuse_impostor(opening);
  if (opening.starts_with("\x1f\x8b")) {
    gunzipped_block_.resize(kBlockBytes);
    gunzip_.emplace([this] { return next_packed_block(); });
  }
  open();
}

void Unpacker::open() {
  const Utf8Names utf8;
  position_ = 0;
  archive_.reset(archive_read_new());
  archive* const handle = archive_.get();
  if (handle == nullptr) throw std::bad_alloc();
  archive_read_support_filter_bzip2(handle);
  archive_read_support_filter_xz(handle);
  archive_read_support_filter_zstd(handle);
  if (single_file_.empty()) {
    archive_read_support_format_tar(handle);
    archive_read_support_format_zip_seekable(handle);  // The streaming one can miss a truncation.
    archive_read_support_format_7zip(handle);
    archive_read_set_format_option(handle, "zip", "mac-ext", nullptr);
  } else {
    archive_read_support_format_raw(handle);
  }
  archive_read_set_callback_data(handle, this);
  archive_read_set_read_callback(handle, [](archive*, void* data, const void** into) -> la_ssize_t {
    auto& self = *static_cast<Unpacker*>(data);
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
      auto& self = *static_cast<Unpacker*>(data);
      const std::uint64_t from = whence == SEEK_END   ? self.source_.size
                                 : whence == SEEK_CUR ? self.position_
                                                      : 0;
      self.position_ = std::min(from + by, self.source_.size);
      return static_cast<la_int64_t>(self.position_);
    });
    archive_read_set_skip_callback(handle, [](archive*, void* data, la_int64_t by) {
      auto& self = *static_cast<Unpacker*>(data);
      by = std::min<std::uint64_t>(by, self.source_.size - self.position_);
      self.position_ += by;
      return by;
    });
  }
  if (archive_read_open1(handle) != ARCHIVE_OK) fail();
}

std::string_view Unpacker::next_packed_block() {
  const std::size_t count =
      source_.read_at(position_, std::as_writable_bytes(std::span(packed_block_)));
  position_ += count;
  return {packed_block_.data(), count};
}

std::string_view Unpacker::next_block() {
  if (!gunzip_) return next_packed_block();
  return {gunzipped_block_.data(), gunzip_->read(gunzipped_block_)};
}

bool Unpacker::is_zip() const {
  return (archive_format(archive_.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_ZIP;
}

void Unpacker::fail() {
  if (failure_) std::rethrow_exception(failure_);
  const char* const text = archive_error_string(archive_.get());
  std::string_view reason = text != nullptr ? text : "it ends too soon";
  reason = reason.substr(0, reason.find('\n'));
  throw DataError(fmt::format("the archive is damaged, truncated or locked: {}", reason));
}

std::optional<Unpacker::Entry> Unpacker::next() {
  const Utf8Names utf8;
  archive_entry* header = nullptr;
  if (std::exchange(must_reopen_, false)) {
    open();
    for (std::size_t i = 0; i < headers_read_; ++i) {
      archive_read_next_header(archive_.get(), &header);
    }
  }
  while (true) {
    if (unpacked_ > kFreeArchiveBytes + kMaxExpansion * source_.size) refuse_expansion();
    const int status = archive_read_next_header(archive_.get(), &header);
    if (status == ARCHIVE_EOF) break;
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) fail();
    ++headers_read_;
    claimed_size_ = std::max<la_int64_t>(archive_entry_size(header), 0);
    if (!is_zip()) unpacked_ += claimed_size_;
    if (!single_file_.empty()) return Entry{single_file_, 0, {}};
    const char* const path = archive_entry_pathname(header);
    const char* const link = archive_entry_hardlink(header);
    if (link == nullptr && archive_entry_filetype(header) != AE_IFREG) continue;
    if (path == nullptr) fail();
    return Entry{plain_member_path(path), claimed_size_,
                 link != nullptr ? plain_member_path(link) : ""};
  }
  // A tar ends before the gzip checksum that covers it.
  for (std::uint64_t rest = 0; gunzip_ && rest < kFreeMemberBytes; rest += kBlockBytes) {
    if (next_block().empty()) break;
  }
  return std::nullopt;
}

void Unpacker::check_claimed_size(std::uint64_t limit) const {
  if (claimed_size_ > limit) refuse_size(limit);
  if (claimed_size_ > kFreeMemberBytes + kMaxExpansion * source_.size) refuse_expansion();
}

void Unpacker::read(const std::function<void(std::string_view)>& take, std::uint64_t limit) {
  check_claimed_size(limit);
  const std::uint64_t start = position_;
  std::vector<char> block(std::min(kBlockBytes, claimed_size_ > 0 ? claimed_size_ : kBlockBytes));
  for (std::uint64_t total = 0;;) {
    const la_ssize_t count = archive_read_data(archive_.get(), block.data(), block.size());
    if (count == 0) return;
    if (count < 0) {
      must_reopen_ = count == ARCHIVE_FATAL && is_zip();  // Its other members may be whole.
      fail();
    }
    total += count;
    if (is_zip() || !single_file_.empty()) unpacked_ += count;
    if (total > limit) refuse_size(limit);
    const std::uint64_t packed = position_ - std::min(start, position_);
    if (total > kFreeMemberBytes + kMaxExpansion * packed) refuse_expansion();
    take({block.data(), static_cast<std::size_t>(count)});
  }
}

std::string Unpacker::read_all(std::uint64_t limit) {
  check_claimed_size(limit);
  std::string bytes;
  reserve_in_huge_pages(bytes, claimed_size_);
  read([&](std::string_view piece) { bytes += piece; }, limit);
  return bytes;
}

}  // namespace shapedex
