#include "host/io/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>

namespace shapedex {

MappedFile::MappedFile(const fs::path& path) {
  const File file(path, O_RDONLY);
  const std::size_t size = file.size();
  if (size == 0) return;
  void* data = mmap(nullptr, size, PROT_READ, MAP_SHARED, file.descriptor(), 0);
  if (data == MAP_FAILED) throw_file_error("read", path);
  data_ = {static_cast<std::byte*>(data), Unmap{size}};
}

void MappedFile::drop_pages() const { madvise(data_.get(), bytes().size(), MADV_DONTNEED); }

void MappedFile::Unmap::operator()(std::byte* data) const { munmap(data, size); }

}  // namespace shapedex
