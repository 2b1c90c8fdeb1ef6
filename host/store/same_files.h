// Two indexes may hold one file under different names, or different files under one name.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "host/store/snapshot.h"

namespace shapedex {

/// For each of `names` in `own`, the name of the same file in `other`, or "-" if it is not there.
std::vector<std::string> same_files_in(const Snapshot& other, const Snapshot& own,
                                       std::span<const std::string> names);

}  // namespace shapedex
