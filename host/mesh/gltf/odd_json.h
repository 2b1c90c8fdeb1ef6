#pragma once

#include <string>
#include <string_view>

namespace shapedex::gltf {

/// simdjson refuses a whole document for one odd value, which exporters leave in names and
/// `extras`. This respells huge integers as floats, and bad escapes and control characters as what
/// they evidently mean. NaN and infinity become strings, so that a use of one is still an error,
/// and bytes that are no Unicode become question marks. The structure stays as it is.
std::string without_odd_values(std::string_view json);

}  // namespace shapedex::gltf
