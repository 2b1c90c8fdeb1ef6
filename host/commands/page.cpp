#include "host/commands/page.h"

namespace shapedex::commands {

Page::Page(Command& command)
    : command_(&command), plain_options_(command.options), report_(command.title) {
  if (!command.html.empty()) Report::check_destination(command.html);
  command.options.skipped = [this](std::string_view name, std::string_view cause) {
    skipped_.push_back({std::string(name), std::string(cause)});
    plain_options_.skipped(name, cause);
  };
}

Page::~Page() { command_->options = std::move(plain_options_); }

bool Page::is_wanted() const { return !command_->html.empty() || command_->job_report != nullptr; }

int Page::finish(Console& console, int status) {
  if (status == kFailed) return status;
  report_.add_skipped(skipped_);
  if (Report* whole = command_->job_report) {
    for (const auto& view : report_.views()) whole->add(view);
    whole->add_skipped(report_.skipped());
  }
  if (command_->html.empty()) return status;
  const std::size_t undrawn = report_.write(command_->html, plain_options_);
  console.say("open " + Report::page_of(command_->html).string());
  return undrawn > 0 ? kSomeSkipped : status;
}

}  // namespace shapedex::commands
