// Draws the pictures that a report's views ask for, each once.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <vector>

#include "host/report/view.h"

namespace shapedex {

class Renderer {
 public:
  /// Gets each picture's number and PNG, from several threads.
  using Sink = std::function<void(std::uint32_t number, std::string_view png)>;

  explicit Renderer(std::span<const std::shared_ptr<const View>> views);

  [[nodiscard]] std::uint32_t count() const { return count_; }
  /// The report's number for each picture of a view.
  [[nodiscard]] std::span<const std::uint32_t> numbers(std::size_t view) const {
    return numbers_[view];
  }

  /// Returns the files that could not be drawn, in the order of their names.
  std::vector<SkippedFile> render(const Sink& sink, Options options) const;

  struct Task {
    const Picture* picture;
    std::uint32_t number;
    std::uint32_t original;
  };
  /// Under each root, sorted by path.
  using Tasks = std::map<std::string_view, std::vector<Task>>;

 private:
  std::vector<std::vector<std::uint32_t>> numbers_;
  std::uint32_t count_ = 0;
  std::vector<Task> finished_;
  Tasks originals_, copies_;
};

}  // namespace shapedex
