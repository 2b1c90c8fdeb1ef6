#pragma once

#include <string>
#include <string_view>

namespace shapedex {

/// "a%20b" is "a b". A percent sign without two hexadecimal digits stands for itself.
std::string percent_decoded(std::string_view uri);

/// The content of "data:...;base64,...". Throws a DataError.
std::string data_uri_bytes(std::string_view uri);

}  // namespace shapedex
