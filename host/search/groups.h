#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <unordered_map>
#include <vector>

namespace shapedex {

/// Items grouped by equal identities. Groups are numbered in the order of their first members.
class Groups {
 public:
  explicit Groups(std::span<const std::uint64_t> identities) : members_(identities.size()) {
    std::unordered_map<std::uint64_t, std::uint32_t> numbers(identities.size());
    for (const std::uint64_t identity : identities) {
      const auto [entry, is_new] = numbers.try_emplace(identity, numbers.size());
      if (is_new) starts_.push_back(0);
      ++starts_[entry->second + 1];
      group_of_.push_back(entry->second);
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    std::vector<std::uint32_t> next = starts_;
    for (std::uint32_t item = 0; item < group_of_.size(); ++item)
      members_[next[group_of_[item]]++] = item;
  }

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
