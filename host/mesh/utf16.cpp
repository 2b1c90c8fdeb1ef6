#include "host/mesh/utf16.h"

#include <iconv.h>

#include "host/io/file.h"

namespace shapedex {

void decode_marked_utf16(std::string& bytes) {
  if (!bytes.starts_with("\xFF\xFE") && !bytes.starts_with("\xFE\xFF")) return;
  std::string text(bytes.size() / 2 * 3, '\0');
  iconv_t decoder = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(decoder) == -1) throw_file_error("decode", "UTF-16");
  char* from = bytes.data();
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv(decoder, &from, &unread, &to, &room);
  iconv_close(decoder);
  text.resize(text.size() - room);
  // A binary STL may open with a title in UTF-16.
  if (unread == 0 && text.find('\0') == std::string::npos) bytes = std::move(text);
}

}  // namespace shapedex
