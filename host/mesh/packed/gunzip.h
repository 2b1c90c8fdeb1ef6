#pragma once

#include <zlib.h>

#include <functional>
#include <new>
#include <span>
#include <string>
#include <string_view>

#include "shapedex/error.h"

namespace shapedex {

/// Unpacks a gzip stream. libarchive can too, but it does not compare the checksum, so a damaged
/// file would read as another shape.
class Gunzip {
 public:
  /// `more` gives the next packed bytes, and none at their end.
  explicit Gunzip(std::function<std::string_view()> more) : more_(std::move(more)) {
    constexpr int kGzipWrapper = 16;
    if (inflateInit2(&stream_, MAX_WBITS + kGzipWrapper) != Z_OK) throw std::bad_alloc();
  }

  Gunzip(const Gunzip&) = delete;
  ~Gunzip() { inflateEnd(&stream_); }

  /// Zero at the end. Throws a DataError.
  std::size_t read(std::span<char> into) {
    stream_.next_out = reinterpret_cast<Bytef*>(into.data());
    stream_.avail_out = into.size();
    while (stream_.avail_out == into.size()) {
      if (stream_.avail_in == 0) {
        const std::string_view packed = more_();
        stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
        stream_.avail_in = packed.size();
      }
      if (between_streams_) {  // Another may follow, or padding.
        if (stream_.avail_in == 0 || *stream_.next_in != 0x1f) break;
        inflateReset(&stream_);
      }
      const int status = inflate(&stream_, Z_NO_FLUSH);
      between_streams_ = status == Z_STREAM_END;
      if (status == Z_BUF_ERROR) throw DataError("the gzip data is truncated");
      if (status == Z_MEM_ERROR) throw std::bad_alloc();
      if (status != Z_OK && status != Z_STREAM_END) {
        throw DataError("the gzip data is damaged: " +
                        std::string(stream_.msg != nullptr ? stream_.msg : "unknown form"));
      }
    }
    return into.size() - stream_.avail_out;
  }

 private:
  std::function<std::string_view()> more_;
  z_stream stream_{};
  bool between_streams_ = false;
};

}  // namespace shapedex
