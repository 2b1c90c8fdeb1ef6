#pragma once

#include <string>
#include <string_view>

namespace shapedex {

/// The path that a model's reference to another file stands for. Both paths are below one root;
/// a reference that leaves it is a DataError.
std::string resolve_reference(std::string_view model_path, std::string_view reference);

[[noreturn]] void refuse_outside_reference(std::string_view reference);

}  // namespace shapedex
