// The files of this folder that are compiled in.
#pragma once

#include <string_view>

namespace shapedex::server {

extern const std::string_view kSchemas;
/// The page's own, which follow the report's.
extern const std::string_view kScripts, kStyle;

}  // namespace shapedex::server
