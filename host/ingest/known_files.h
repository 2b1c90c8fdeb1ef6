#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/store/catalog.h"

namespace shapedex {

/// What a catalogue held when a run began, for threads to look up without a lock. A model takes 32
/// bytes, since the hash of its name stands for it.
class KnownFiles {
 public:
  struct Model {
    std::uint64_t stamp;
    std::string_view companions;
  };

  explicit KnownFiles(Catalog& catalog);

  [[nodiscard]] std::optional<Model> model(std::string_view name) const;
  [[nodiscard]] bool has_inode(std::uint64_t inode) const;
  /// Null if it was not skipped.
  [[nodiscard]] const SkippedRow* skipped(std::string_view name) const;
  /// As it was when last read to its end.
  [[nodiscard]] std::optional<std::uint64_t> archive_stamp(std::string_view name) const;

 private:
  struct Row {
    std::uint64_t name_hash;
    std::uint64_t stamp;
    std::size_t companions;  // A place in `companions_`.
  };

  static const Row* find(const std::vector<Row>& rows, std::string_view name);

  std::vector<Row> models_, archives_;  // Sorted, as are the next two.
  std::vector<std::uint64_t> inodes_;
  std::vector<SkippedRow> skipped_;
  std::vector<std::string> companions_{""};
};

}  // namespace shapedex
