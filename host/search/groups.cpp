#include "host/search/groups.h"

#include <numeric>
#include <unordered_map>

namespace shapedex {

Groups::Groups(std::span<const std::uint64_t> identities) : members_(identities.size()) {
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

}  // namespace shapedex
