#include "kernels/code/backend.h"

#include <algorithm>

namespace shapedex::kernels::code {

std::vector<std::vector<Hit>> Prepared::nearest(Models rows, Range columns, std::size_t k,
                                                std::span<const float> limits) const {
  Shortlists shortlists(metric_.scale, k, limits);
  offer({rows, 0, columns}, shortlists);
  return shortlists.take();
}

AllNeighbors::AllNeighbors(const Prepared& models, std::size_t k, std::span<const float> limits)
    : models_(models), shortlists_(models.metric().scale, k, limits) {
  const auto [height, width] = models.pass_size();
  const std::size_t count = models.all().end;
  for (std::size_t first = 0; first < count; first += height) {
    const Range rows{first, std::min(count, first + height)};
    // From the diagonal outwards: like models tend to lie together, and tighten the bounds early.
    for (std::size_t end = rows.end; end > 0; end -= std::min(end, width))
      passes_.push_back(
          {models.models().part(rows), first, {end - std::min(end, width), end}, true});
  }
}

std::uint64_t AllNeighbors::run(std::size_t step) {
  const Pass& pass = passes_[step];
  models_.offer(pass, shortlists_);
  const auto [begin, end] = pass.columns;
  std::uint64_t pairs = 0;
  for (std::size_t row = pass.first_row; row < pass.first_row + pass.rows.size(); ++row)
    pairs += std::clamp(row, begin, end) - begin;
  return pairs;
}

}  // namespace shapedex::kernels::code
