// What failed downloads and checkouts leave under a model's name.
#pragma once

#include <optional>
#include <string_view>

namespace shapedex {

/// "empty", "a Git LFS pointer", "a web page" or the like.
std::optional<std::string_view> placeholder_in(std::string_view bytes);

/// Throws a DataError for one.
void refuse_placeholder(std::string_view bytes);

}  // namespace shapedex
