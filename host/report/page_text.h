// The files in page/, compiled in. The server's page is built on them too.
#pragma once

#include <string_view>

namespace shapedex::page_text {

extern const std::string_view kHead, kStyle, kThree;
extern const std::string_view kSharedScripts;  ///< Elements, cards and the 3D view.
extern const std::string_view kReportScripts;

}  // namespace shapedex::page_text
