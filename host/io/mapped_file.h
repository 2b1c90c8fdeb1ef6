#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "host/io/file.h"

namespace shapedex {

/// A read-only view of a whole file, which stays valid if the file is deleted.
class MappedFile {
 public:
  explicit MappedFile(const fs::path& path);

  [[nodiscard]] std::span<const std::byte> bytes() const {
    return {data_.get(), data_.get_deleter().size};
  }
  /// Stops the pages read so far from counting as this process's memory. They come back on use.
  void drop_pages() const;

 private:
  struct Unmap {
    std::size_t size;
    void operator()(std::byte* data) const;
  };
  std::unique_ptr<std::byte, Unmap> data_{nullptr, Unmap{0}};
};

}  // namespace shapedex
