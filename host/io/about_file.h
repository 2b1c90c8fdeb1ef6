#pragma once

#include <filesystem>

#include "shapedex/error.h"

namespace shapedex {

/// Returns `work()`, with the file's name on any complaint about its contents.
template <class Work>
auto about_file(const std::filesystem::path& file, const Work& work) {
  try {
    return work();
  } catch (const DataError& error) {
    throw DataError(file.string() + ": " + error.what());
  }
}

}  // namespace shapedex
