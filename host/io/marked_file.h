// Text outputs that say in their first lines that they are ours, with a hash of all that follows.
// A copy that someone went on to edit has the words but not the hash, and is never replaced.
#pragma once

#include <string_view>

#include "host/io/output_file.h"

namespace shapedex {

/// The text around the mark, which makes it a comment of the file's format.
struct MarkPlace {
  std::string_view before, after;
};

class MarkedFile : public OutputFile {
 public:
  /// The place's text must outlive this.
  MarkedFile(const fs::path& path, MarkPlace place);
  void commit();

  /// Throws a UsageError if the path holds anything but `what`, as it was written.
  static void check(const fs::path& path, MarkPlace place, std::string_view what);
  /// Of the mark, with the text around it.
  static std::size_t size_of(MarkPlace place);

 private:
  MarkPlace place_;
};

}  // namespace shapedex
