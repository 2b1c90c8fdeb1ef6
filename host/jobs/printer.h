#pragma once

#include <optional>
#include <string>

#include "host/io/output_file.h"
#include "host/jobs/run.h"

namespace shapedex::jobs {

/// Prints to a file if it has one, and else keeps the text.
class Printer final : public commands::Console {
 public:
  Printer(const Run& run, const fs::path& file) : run_(&run) {
    if (!file.empty()) file_.emplace(file);
  }

  void print(std::string_view text) override {
    if (file_) return file_->write(text);
    kept_ += text;
  }
  void say(std::string_view message) override { run_->note("  " + std::string(message)); }
  void conclude(std::string_view message) override { conclusion = message; }
  std::string finish() {
    if (file_) file_->commit();
    return std::move(kept_);
  }

  std::string conclusion;

 private:
  const Run* run_;
  std::optional<OutputFile> file_;
  std::string kept_;
};

}  // namespace shapedex::jobs
