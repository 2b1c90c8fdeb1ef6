#pragma once

#include <filesystem>

namespace shapedex::shapes {

/// Writes the files that docs/guides/ work on. The guides' output depends on them, dates included.
void write_examples(const std::filesystem::path& folder);

}  // namespace shapedex::shapes
