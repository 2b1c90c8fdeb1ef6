#include "host/mesh/utf16.h"

#include "host/mesh/unicode.h"

namespace shapedex {

void decode_marked_utf16(std::string& bytes) {
  if (!bytes.starts_with("\xFF\xFE") && !bytes.starts_with("\xFE\xFF")) return;
  // A binary STL may open with a title in UTF-16.
  if (auto text = decoded(bytes, "UTF-16"); text && text->find('\0') == std::string::npos)
    bytes = std::move(*text);
}

}  // namespace shapedex
