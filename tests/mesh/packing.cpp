#include "tests/mesh/packing.h"

#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>

#include <clocale>
#include <stdexcept>

namespace shapedex::testing {
namespace {

std::string little_endian(std::uint64_t value, int size) {
  std::string bytes;
  for (int i = 0; i < size; ++i) bytes += static_cast<char>(value >> 8 * i);
  return bytes;
}

std::string seven_bits_a_byte(std::uint64_t value) {
  const auto low = static_cast<char>(value & 127);
  return value < 128 ? std::string(1, low)
                     : static_cast<char>(low | 128) + seven_bits_a_byte(value >> 7);
}

std::string checksum(const std::string& bytes, int size) {
  return little_endian(crc32(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()), size);
}

std::string pack_rar4(const std::vector<Packed>& files) {
  const auto block = [](char type, int flags, const std::string& fields) {
    const std::string head =
        type + little_endian(flags, 2) + little_endian(7 + fields.size(), 2) + fields;
    return checksum(head, 2) + head;
  };
  std::string bytes = std::string("Rar!\x1A\x07\0", 7) + block('s', 0, std::string(6, '\0'));
  for (const Packed& file : files) {
    const std::string size = little_endian(file.bytes.size(), 4);
    // Sizes, Windows, the checksum, a time, version 2.0, stored, the name's length and attributes.
    bytes += block('t', 0x8000,
                   size + size + '\2' + checksum(file.bytes, 4) + little_endian(0, 4) + "\x14\x30" +
                       little_endian(file.path.size(), 2) + little_endian(0x20, 4) + file.path);
    bytes += file.bytes;
  }
  return bytes + block('{', 0x4000, "");
}

std::string pack_rar5(const std::vector<Packed>& files) {
  const auto block = [](const std::string& fields) {
    const std::string head = seven_bits_a_byte(fields.size()) + fields;
    return checksum(head, 4) + head;
  };
  std::string bytes = std::string("Rar!\x1A\x07\1\0", 8) + block({1, 0, 0});
  for (const Packed& file : files) {
    const std::string size = seven_bits_a_byte(file.bytes.size());
    std::string fields = "\2\2" + size;               // A file with data.
    fields += '\4' + size + '\x20';                   // With a checksum; its size and attributes.
    fields += checksum(file.bytes, 4) + '\0' + '\0';  // Stored, on Windows.
    bytes += block(fields + seven_bits_a_byte(file.path.size()) + file.path);
    bytes += file.bytes;
  }
  return bytes + block({5, 4, 0});
}

}  // namespace

std::string pack_rar(int version, const std::vector<Packed>& files) {
  return version == 4 ? pack_rar4(files) : pack_rar5(files);
}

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
