#include "host/duplicates/inquiry.h"

#include <algorithm>
#include <array>

namespace shapedex::duplicates {

void Inquiry::pursue(const ShapeOf& shape_of, Judge& judge) {
  // Prospects come likeliest first, so a copy seldom lies behind many look-alikes, unless they all
  // have one outline. Those of another size mostly come last, so they count separately.
  std::array<int, 2> patience{24, 24};
  const DuplicateRequest& request = judge.request();
  bool follows_mirror = false;
  for (const auto [other, is_other_hand] : prospects) {
    if (is_grouped(request)) break;
    if (!std::exchange(follows_mirror, false) && is_other_hand) continue;
    const Shape& a = shape_of(Side::kA, side == Side::kA ? shape : other);
    const Shape& b = shape_of(Side::kB, side == Side::kB ? shape : other);
    const bool differs_in_size = keeps_apart_by_size(a.gauge, b.gauge, request);
    int& left = patience[differs_in_size ? 1 : 0];
    if (left <= 0 || (link && differs_in_size) || std::ranges::count(checked, other) > 0 ||
        !may_be_copies(a.gauge, b.gauge, request)) {
      continue;
    }
    checked.push_back(other);
    const std::optional<DuplicatePair> pair = judge.compare(a, b);
    if (!pair) {
      left -= have_one_outline(a.gauge, b.gauge) ? 1 : differs_in_size ? 12 : 6;
      continue;
    }
    offer({other, *pair}, request);
    follows_mirror = differs_only_in_hand(*pair, request);
  }
  if (is_grouped(request)) judge.forget(shape_of(side, shape));
}

void Inquiry::offer(const Link& found, const DuplicateRequest& request) {
  const auto worth = [&](const DuplicatePair& pair) {
    return std::pair(may_group(pair, request), differs_only_in_hand(pair, request));
  };
  if (link && worth(found.pair) <= worth(link->pair)) return;
  if (link && !closer && std::max(link->pair.deviation, kRoundingDeviation) < found.pair.deviation)
    closer = link;
  link = found;
}

}  // namespace shapedex::duplicates
