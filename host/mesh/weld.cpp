#include "host/mesh/weld.h"

#include <array>
#include <bit>
#include <numeric>
#include <optional>

#include "host/mesh/chunks.h"

namespace shapedex {
namespace {

using PointBits = std::array<std::uint32_t, 3>;

constexpr std::size_t kPrefetchAhead = 24;  // Enough to hide a read from main memory.

// An entry is a point's number and, in the bits above that, more of its hash. These save looking at
// most of the other points that a search passes.
class WeldTable {
 public:
  // A table this empty seldom makes a search take a second step, whose branch is mispredicted.
  static std::size_t size_for(std::size_t points) {
    return std::bit_ceil(points * (points < 1 << 16 ? 4 : 2));
  }

  WeldTable(std::span<const kernels::Point> points, std::size_t size)
      : points_(points.data()),
        last_(size - 1),
        shift_(64 - std::countr_zero(size)),
        number_mask_(std::bit_ceil(points.size() + 1) - 1) {
    reserve_in_huge_pages(slots_, size);
    slots_.resize(size, kEmpty);
  }

  static std::uint64_t hash_of(const kernels::Point& point) {
    const auto bits = std::bit_cast<PointBits>(point);
    constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15;
    const std::uint64_t hash = (std::uint64_t{bits[0]} << 32 | bits[1]) * kOdd;
    return (hash ^ hash >> 32 ^ bits[2]) * kOdd;
  }

  void prefetch(std::uint64_t hash) const { __builtin_prefetch(&slots_[hash >> shift_]); }

  // The number of an equal point. If there is none, this one is entered as `number`.
  std::uint32_t find_or_add(std::uint64_t hash, const kernels::Point& point, std::uint32_t number) {
    const auto bits = std::bit_cast<PointBits>(point);
    const std::uint32_t tag = static_cast<std::uint32_t>(hash >> 6) & ~number_mask_;
    std::size_t slot = hash >> shift_;
    for (; slots_[slot] != kEmpty; slot = (slot + 1) & last_) {
      const std::uint32_t other = slots_[slot] ^ tag;
      if (other <= number_mask_ && std::bit_cast<PointBits>(points_[other]) == bits) return other;
    }
    slots_[slot] = tag | number;
    return number;
  }

 private:
  static constexpr std::uint32_t kEmpty = UINT32_MAX;

  const kernels::Point* points_;
  std::vector<std::uint32_t> slots_;
  std::size_t last_;
  int shift_;
  std::uint32_t number_mask_;
};

std::uint32_t weld_in_order(std::span<kernels::Point> points, std::span<std::uint32_t> numbers) {
  WeldTable table(points, WeldTable::size_for(points.size()));
  std::uint32_t kept = 0;
  std::size_t next = 0;
  for (std::uint32_t& number : numbers) {
    if (number == kUnusedVertex) continue;
    if (next + kPrefetchAhead < points.size())
      table.prefetch(WeldTable::hash_of(points[next + kPrefetchAhead]));
    const kernels::Point point = points[next++];
    number = table.find_or_add(WeldTable::hash_of(point), point, kept);
    if (number == kept) points[kept++] = point;
  }
  return kept;
}

// Takes the points whose hash begins with `share`, in `bits` bits. Sets the entry of each repeat in
// `firsts` to the first equal point. Returns how many differ, unless they overflow their table.
std::optional<std::uint32_t> find_repeats(std::span<const kernels::Point> points,
                                          std::uint64_t share, int bits,
                                          std::span<std::uint32_t> firsts) {
  constexpr std::size_t kBlock = 4096;
  const std::size_t size = WeldTable::size_for(points.size()) >> bits;
  WeldTable table(points, size);
  std::array<std::uint64_t, kBlock + kPrefetchAhead> hashes{};
  std::array<std::uint32_t, kBlock> own{};
  std::size_t distinct = 0;
  for (std::size_t begin = 0; begin < points.size(); begin += kBlock) {
    std::size_t count = 0;
    for (std::size_t i = begin, end = std::min(begin + kBlock, points.size()); i < end; ++i) {
      const std::uint64_t hash = WeldTable::hash_of(points[i]);
      hashes[count] = hash << bits;
      own[count] = i;
      count += hash >> (64 - bits) == share ? 1 : 0;
    }
    if (distinct + count >= size) return std::nullopt;
    for (std::size_t k = 0; k < kPrefetchAhead; ++k) table.prefetch(hashes[k]);
    for (std::size_t k = 0; k < count; ++k) {
      table.prefetch(hashes[k + kPrefetchAhead]);
      const std::uint32_t first = table.find_or_add(hashes[k], points[own[k]], own[k]);
      if (first == own[k]) {
        ++distinct;
      } else {
        firsts[own[k]] = first;
      }
    }
  }
  return distinct;
}

// Each thread reads all points, and has a table for its share of them.
std::optional<std::uint32_t> weld_in_shares(std::size_t shares, std::span<kernels::Point> points,
                                            std::span<std::uint32_t> numbers) {
  std::vector<std::uint32_t> firsts;
  grow_and_fill(shares, firsts, points.size(), [](auto* all, std::size_t begin, std::size_t end) {
    std::iota(all + begin, all + end, begin);
  });
  std::vector<std::optional<std::uint32_t>> counts(shares);
  run_chunks(shares, {even_cuts(shares, 1), [&](const Chunk& share) {
                        counts[share.begin] =
                            find_repeats(points, share.begin, std::countr_zero(shares), firsts);
                      }});
  std::uint32_t distinct = 0;
  for (const std::optional<std::uint32_t> count : counts) {
    if (!count) return std::nullopt;
    distinct += *count;
  }
  if (distinct == numbers.size()) {
    run_chunks(shares, {even_cuts(numbers.size()), [&](const Chunk& chunk) {
                          std::iota(&numbers[chunk.begin], numbers.data() + chunk.end, chunk.begin);
                        }});
    return distinct;
  }
  std::uint32_t kept = 0;
  std::uint32_t next = 0;
  for (std::uint32_t& number : numbers) {  // The entries that it has passed hold new numbers.
    if (number == kUnusedVertex) continue;
    const std::uint32_t first = firsts[next];
    const std::uint32_t of_first = firsts[first];
    number = firsts[next] = first == next ? kept : of_first;
    points[kept] = points[next];
    kept += first == next++ ? 1 : 0;
  }
  return kept;
}

}  // namespace

void weld(std::vector<kernels::Point>& points, std::span<std::uint32_t> numbers) {
  const std::size_t shares = std::bit_floor(threads_for(points.size() * sizeof points[0]));
  std::optional<std::uint32_t> kept;
  if (shares > 1) kept = weld_in_shares(shares, points, numbers);
  points.resize(kept ? *kept : weld_in_order(points, numbers));
}

}  // namespace shapedex
