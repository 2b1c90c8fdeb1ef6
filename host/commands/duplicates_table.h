#pragma once

#include "host/commands/table.h"
#include "shapedex/duplicates.h"

namespace shapedex::commands {

/// A row to a pair; but for a terminal, a line to a file, within 120 columns.
void print_pairs(Console& console, Format format, const Index& index, const Duplicates& found);

/// Such as "1.25 MB".
std::string size_text(std::uint64_t bytes);

}  // namespace shapedex::commands
