#include "host/mesh/references.h"

#include <algorithm>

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

}  // namespace shapedex
