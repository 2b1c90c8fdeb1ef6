#pragma once

#include <string_view>

namespace shapedex {

/// For the unit names of 3MF and AMF. Throws a DataError for any other.
double metres_in(std::string_view unit);

}  // namespace shapedex
