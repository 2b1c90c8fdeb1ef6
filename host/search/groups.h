#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace shapedex {

/// Items grouped by equal identities. Groups are numbered in the order of their first members.
class Groups {
 public:
  explicit Groups(std::span<const std::uint64_t> identities);

  [[nodiscard]] std::size_t size() const { return starts_.size() - 1; }
  [[nodiscard]] std::size_t items() const { return members_.size(); }
  [[nodiscard]] std::uint32_t group_of(std::size_t item) const { return group_of_[item]; }
  /// In rising order.
  [[nodiscard]] std::span<const std::uint32_t> members(std::size_t group) const {
    return std::span(members_).subspan(starts_[group], starts_[group + 1] - starts_[group]);
  }

 private:
  std::vector<std::uint32_t> group_of_;
  std::vector<std::uint32_t> members_;
  std::vector<std::uint32_t> starts_{0};
};

}  // namespace shapedex
