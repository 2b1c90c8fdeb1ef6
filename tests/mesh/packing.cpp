#include "tests/mesh/packing.h"

#include <archive.h>
#include <archive_entry.h>

#include <clocale>
#include <stdexcept>

namespace shapedex::testing {

std::string pack(const std::string& name, const std::vector<Packed>& files) {
  const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous = uselocale(utf8);
  std::string bytes;
  archive* writer = archive_write_new();
  if (name.ends_with(".off.gz")) {
    archive_write_set_format_raw(writer);
    archive_write_add_filter_gzip(writer);
  } else if (archive_write_set_format_filter_by_ext(writer, name.c_str()) != ARCHIVE_OK) {
    throw std::invalid_argument(name);
  }
  archive_write_set_bytes_in_last_block(writer, 1);
  const auto append = [](archive*, void* to, const void* data, std::size_t size) -> la_ssize_t {
    static_cast<std::string*>(to)->append(static_cast<const char*>(data), size);
    return size;
  };
  archive_write_open(writer, &bytes, nullptr, append, nullptr);
  for (const Packed& file : files) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, file.path.c_str());
    archive_entry_set_filetype(entry, file.path.ends_with('/') ? AE_IFDIR : AE_IFREG);
    archive_entry_set_size(entry, file.bytes.size());
    if (!file.hard_link_to.empty()) archive_entry_set_hardlink(entry, file.hard_link_to.c_str());
    archive_write_header(writer, entry);
    archive_write_data(writer, file.bytes.data(), file.bytes.size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
  uselocale(previous);
  freelocale(utf8);
  return bytes;
}

}  // namespace shapedex::testing
