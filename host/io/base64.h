#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace shapedex {

std::string base64(std::string_view bytes);

/// None if the text is damaged. Padding carries no data, and writers give too little or too much.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace shapedex
