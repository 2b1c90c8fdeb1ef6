#pragma once

#include <zlib.h>

#include <functional>
#include <span>
#include <string_view>

namespace shapedex {

/// Unpacks a gzip stream. libarchive can too, but it does not compare the checksum, so a damaged
/// file would read as another shape.
class Gunzip {
 public:
  /// `more` gives the next packed bytes, and none at their end.
  explicit Gunzip(std::function<std::string_view()> more);
  Gunzip(const Gunzip&) = delete;
  ~Gunzip() { inflateEnd(&stream_); }

  /// Zero at the end. Throws a DataError.
  std::size_t read(std::span<char> into);

 private:
  std::function<std::string_view()> more_;
  z_stream stream_{};
  bool between_streams_ = false;
};

}  // namespace shapedex
