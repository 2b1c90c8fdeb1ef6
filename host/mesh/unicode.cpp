#include "host/mesh/unicode.h"

#include <iconv.h>
#include <utf8proc.h>

#include <cstdlib>
#include <memory>

#include "host/io/file.h"

namespace shapedex {

std::optional<std::string> decoded(std::string_view bytes, const char* character_set) {
  std::string text(3 * bytes.size(), '\0');
  iconv_t decoder = iconv_open("UTF-8", character_set);
  if (reinterpret_cast<std::intptr_t>(decoder) == -1) throw_file_error("decode", character_set);
  char* from = const_cast<char*>(bytes.data());
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv(decoder, &from, &unread, &to, &room);
  iconv_close(decoder);
  if (unread > 0) return std::nullopt;
  text.resize(text.size() - room);
  return text;
}

std::optional<std::string> in_normal_form(std::string_view text, NormalForm form) {
  constexpr int kOptions[] = {UTF8PROC_COMPOSE, UTF8PROC_DECOMPOSE,
                              UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_STABLE};
  utf8proc_uint8_t* result = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text),
                   &result, utf8proc_option_t(kOptions[static_cast<int>(form)]));
  const std::unique_ptr<void, void (*)(void*)> owner(result, std::free);
  if (size == UTF8PROC_ERROR_NOMEM) throw std::bad_alloc();
  if (size < 0) return std::nullopt;
  return std::string(reinterpret_cast<const char*>(result), size);
}

void decode_marked_utf16(std::string& bytes) {
  if (!bytes.starts_with("\xFF\xFE") && !bytes.starts_with("\xFE\xFF")) return;
  // A binary STL may open with a title in UTF-16.
  if (auto text = decoded(bytes, "UTF-16"); text && text->find('\0') == std::string::npos)
    bytes = std::move(*text);
}

}  // namespace shapedex
