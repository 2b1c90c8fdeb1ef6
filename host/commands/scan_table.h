#pragma once

#include "host/commands/command.h"

namespace shapedex::commands {

/// The rows of `query --partial`.
class ScanTable {
 public:
  ScanTable(Console& console, Format format, const Index& index, const ScanRequest& request);

  /// It also says so if nothing fits.
  void add(std::string_view scan, std::span<const ScanMatch> matches);
  void finish() { table_.finish(); }

 private:
  Console* console_;
  Format format_;
  const Index* index_;
  ScanRequest request_;
  Table table_;
};

/// What `match --partial` prints.
void print_fit(Console& console, Format format, const ScanFit& fit, const ScanRequest& request);

}  // namespace shapedex::commands
