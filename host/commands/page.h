#pragma once

#include "host/commands/command.h"

namespace shapedex::commands {

/// A command's views, for --html and for its job's report.
class Page {
 public:
  /// Throws now if the page could not be written. While it lasts, the files that the command's
  /// options report as skipped go on the page too.
  explicit Page(Command& command);
  ~Page();
  Page(const Page&) = delete;
  Page& operator=(const Page&) = delete;

  [[nodiscard]] bool is_wanted() const;
  Report* operator->() { return &report_; }

  /// Returns `status`, or kSomeSkipped if that was kDone and a model could not be drawn.
  int finish(Console& console, int status = kDone);

 private:
  Command* command_;
  Options plain_options_;
  Report report_;
  std::vector<SkippedFile> skipped_;
};

}  // namespace shapedex::commands
