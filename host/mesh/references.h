// How a model refers to further data: by a relative path, or by a URI that holds the data itself.
#pragma once

#include <string>
#include <string_view>

namespace shapedex {

/// The path that a model's reference to another file stands for. Both paths are below one root;
/// a reference that leaves it is a DataError.
std::string resolve_reference(std::string_view model_path, std::string_view reference);

[[noreturn]] void refuse_outside_reference(std::string_view reference);

/// "a%20b" is "a b". A percent sign without two hexadecimal digits stands for itself.
std::string percent_decoded(std::string_view uri);

/// The content of "data:...;base64,...". Throws a DataError.
std::string data_uri_bytes(std::string_view uri);

}  // namespace shapedex
