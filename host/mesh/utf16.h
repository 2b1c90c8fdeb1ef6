#pragma once

#include <string>

namespace shapedex {

/// Turns text that opens with UTF-16's byte-order mark, as PowerShell and Notepad can write it,
/// into UTF-8. Leaves other bytes alone.
void decode_marked_utf16(std::string& bytes);

}  // namespace shapedex
