#include "host/commands/page.h"

namespace shapedex::commands {

Page::Page(Arguments& arguments, const std::string& title)
    : arguments_(&arguments),
      plain_options_(arguments.options),
      title_(arguments.title.empty() ? title : arguments.title),
      report_(title_) {
  if (!arguments.html.empty()) Report::check_destination(arguments.html);
  arguments.options.skipped = [this](std::string_view name, std::string_view cause) {
    skipped_.push_back({std::string(name), std::string(cause)});
    plain_options_.skipped(name, cause);
  };
}

Page::~Page() { arguments_->options = std::move(plain_options_); }

bool Page::is_wanted() const {
  return !arguments_->html.empty() || arguments_->job_report != nullptr;
}

int Page::finish(Console& console, int status) {
  if (status == kFailed) return status;
  report_.add_skipped(skipped_);
  if (Report* whole = arguments_->job_report) {
    for (const auto& view : report_.views()) whole->add(view);
    whole->add_skipped(report_.skipped());
  }
  if (arguments_->html.empty()) return status;
  const std::size_t undrawn = report_.write(arguments_->html, plain_options_);
  console.say("open " + Report::page_of(arguments_->html).string());
  return undrawn > 0 ? kSomeSkipped : status;
}

}  // namespace shapedex::commands
