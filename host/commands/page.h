#pragma once

#include <string>

#include "host/commands/commands.h"

namespace shapedex::commands {

/// A command's views, for --html and for its job's report.
class Page {
 public:
  /// Throws now if the page could not be written. --title comes before `title`.
  /// While it lasts, the files that the arguments' options report as skipped go on the page too.
  Page(Arguments& arguments, const std::string& title);
  ~Page();
  Page(const Page&) = delete;
  Page& operator=(const Page&) = delete;

  [[nodiscard]] bool is_wanted() const;
  [[nodiscard]] const std::string& title() const { return title_; }
  Report* operator->() { return &report_; }

  /// Returns `status`, or kSomeSkipped if that was kDone and a model could not be drawn.
  int finish(Console& console, int status = kDone);

 private:
  Arguments* arguments_;
  Options plain_options_;
  std::string title_;
  Report report_;
  std::vector<SkippedFile> skipped_;
};

}  // namespace shapedex::commands
