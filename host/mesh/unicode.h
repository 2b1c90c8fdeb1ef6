#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace shapedex {

/// As UTF-8, or nothing if the bytes are not of the character set, which is named as iconv does.
std::optional<std::string> decoded(std::string_view bytes, const char* character_set);

/// Unicode can spell an accented letter as one character (NFC) or, as macOS does, as two (NFD).
/// NFKC also replaces variants of characters, such as ligatures.
enum class NormalForm { kComposed, kDecomposed, kCompatible };

/// Nothing if the text is not UTF-8.
std::optional<std::string> in_normal_form(std::string_view text, NormalForm form);

/// NFC, in which names are compared. Bytes that are not UTF-8 stay as they are.
inline std::string composed(std::string_view name) {
  return in_normal_form(name, NormalForm::kComposed).value_or(std::string(name));
}

/// Turns text that opens with UTF-16's byte-order mark, as PowerShell and Notepad can write it,
/// into UTF-8. Leaves other bytes alone.
void decode_marked_utf16(std::string& bytes);

}  // namespace shapedex
