#pragma once

#include <string_view>

namespace shapedex {

/// Throws a DataError for what failed downloads and checkouts leave under a model's name: an empty
/// file, a Git LFS pointer, a web page.
void refuse_impostor(std::string_view bytes);

}  // namespace shapedex
