#pragma once

#include <filesystem>

namespace shapedex {

/// The program, shared library or Python module that shapedex is linked into.
std::filesystem::path file_of_this_code();

}  // namespace shapedex
