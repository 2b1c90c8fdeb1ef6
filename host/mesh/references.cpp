#include "host/mesh/references.h"

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "host/io/base64.h"
#include "host/io/file.h"
#include "shapedex/error.h"

namespace shapedex {

std::string resolve_reference(std::string_view model_path, std::string_view reference) {
  std::string spelled(reference);
  std::replace(spelled.begin(), spelled.end(), '\\', '/');
  const fs::path path = (fs::path(model_path).parent_path() / spelled).lexically_normal();
  const bool is_url_or_drive = spelled.find(":/") != std::string::npos;
  const bool is_name = !path.empty() && spelled.find('\0') == std::string::npos;
  if (is_url_or_drive || !is_name || path.is_absolute() || *path.begin() == "..") {
    refuse_outside_reference(reference);
  }
  return path;
}

void refuse_outside_reference(std::string_view reference) {
  throw DataError("it refers to a file outside its folder or archive: " + std::string(reference));
}

std::string percent_decoded(std::string_view uri) {
  std::string text;
  for (std::size_t i = 0; i < uri.size(); ++i) {
    unsigned char byte = 0;
    const char* const digits = uri.data() + i + 1;
    const bool is_escape = uri[i] == '%' && i + 2 < uri.size() &&
                           std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    text += is_escape ? static_cast<char>(byte) : uri[i];
    if (is_escape) i += 2;
  }
  return text;
}

std::string data_uri_bytes(std::string_view uri) {
  const std::size_t comma = uri.find(',');
  if (comma == std::string_view::npos || !uri.substr(0, comma).ends_with(";base64")) {
    throw DataError("a buffer's data URI is not base64");
  }
  std::optional<std::string> bytes = from_base64(uri.substr(comma + 1));
  if (!bytes) throw DataError("a buffer's base64 text is damaged");
  return std::move(*bytes);
}

}  // namespace shapedex
