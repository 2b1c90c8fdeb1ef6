#include "kernels/cpu/code_plan.h"

#include <algorithm>
#include <cstdlib>

namespace shapedex::kernels::cpu {
namespace {

// From the first used value of a range to its last, counted from the start of `used`.
code::Range used_within(const std::vector<bool>& used, code::Range range) {
  while (range.size() > 0 && !used[range.begin]) ++range.begin;
  while (range.size() > 0 && !used[range.end - 1]) --range.end;
  return range;
}

std::vector<std::int8_t> mask_in_chunks(const std::vector<bool>& used, code::Range range) {
  std::vector<std::int8_t> mask((range.size() + CodePlan::kChunk - 1) / CodePlan::kChunk *
                                CodePlan::kChunk);
  for (std::size_t i = 0; i < range.size(); ++i) mask[i] = used[range.begin + i] ? -1 : 0;
  return mask;
}

enum QueryPart { kWhole, kFirstHalf, kSecondHalf };

// Makes the words of one part of a query, and keeps the totals of the whole values.
struct WordWriter {
  template <std::size_t Group, class Value>
  std::int32_t word(const Value& value_at) {
    std::array<int, 4> values{};
    std::uint32_t bytes = 0;
    for (std::size_t i = 0; i < Group; ++i) {
      const int value = values[i] = value_at(i);
      sum += value;
      squares += value * value;
      const int share = part == kWhole ? value : part == kFirstHalf ? value / 2 : value - value / 2;
      bytes |= (static_cast<std::uint32_t>(share) & 0xFFU) << 8 * i;
    }
    // The other side is at most 255, and 255 * 128 fits 16 bits.
    may_saturate |= std::abs(values[0]) + std::abs(values[1]) > 128 ||
                    std::abs(values[2]) + std::abs(values[3]) > 128;
    return static_cast<std::int32_t>(Group == 2 ? bytes * 0x10001U : bytes);
  }

  int part;
  std::int32_t sum = 0, squares = 0;
  bool may_saturate = false;
};

}  // namespace

CodePlan::CodePlan(const code::Metric& metric, std::size_t group)
    : sizes(metric.sizes),
      transforms(metric.transforms),
      group(group),
      used_triples(mask_in_chunks(metric.used, {0, sizes.all_triples()})) {
  std::size_t pose_size = 0;
  for (std::size_t kind = 0; kind < code::kKinds; ++kind) {
    const code::Range used =
        used_within(metric.used, {sizes.first_triple(kind), sizes.first_triple(kind + 1)});
    if (used.size() > 0) {
      kind_words[kind] = {used.begin / group, (used.end + group - 1) / group};
      poses = sizes.poses;
    }
    pose_size += 3 * (1 + kind_words[kind].size());
  }
  const std::vector<code::Move> mirror = sizes.moves(code::kMirror);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    mirror_negates[axis].resize(used_triples.size());
    for (std::size_t i = 0; i < sizes.all_triples(); ++i)
      mirror_negates[axis][i] = mirror[axis * sizes.all_triples() + i].sign < 0 ? -1 : 0;
  }

  const code::Range used = used_within(metric.used, {sizes.turning_values(), sizes.values()});
  first_invariant =
      used.begin - (used.size() > 0 ? (used.begin - sizes.turning_values()) % kChunk : 0);
  used_invariants = mask_in_chunks(metric.used, {first_invariant, used.end});
  half_size = kHeaderSize + used_invariants.size() / 4 + poses * pose_size;
}

void CodePlan::write_query(const std::int8_t* record, bool is_mirrored, std::int32_t* query) const {
  query[kIsSplit] = write_part(record, is_mirrored, kWhole, query) ? 1 : 0;
  if (query[kIsSplit] == 0) return;
  write_part(record, is_mirrored, kFirstHalf, query);
  write_part(record, is_mirrored, kSecondHalf, query + half_size);
}

// Returns whether the whole values may saturate.
bool CodePlan::write_part(const std::int8_t* record, bool is_mirrored, int part,
                          std::int32_t* query) const {
  WordWriter writer{part};
  std::int32_t* next = query + kHeaderSize;
  for (std::size_t at = 0; at < used_invariants.size(); at += 4) {
    *next++ = writer.word<4>(
        [&](std::size_t i) { return record[first_invariant + at + i] & used_invariants[at + i]; });
  }
  query[kInvariantTerm] = writer.squares + 2 * kOffset * writer.sum;

  const std::size_t triples = sizes.all_triples();
  for (std::size_t pose = 0; pose < poses; ++pose) {
    writer.squares = 0;
    code::Range own;
    for (std::size_t kind = 0; kind < code::kKinds; ++kind) {
      own = {own.end, own.end + sizes.triples[kind]};
      const code::Range words = kind_words[kind];
      for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::int8_t* values = record + (3 * pose + axis) * triples;
        const int sign = is_mirrored ? code::sign_of(kind, code::kMirror, axis) : 1;
        writer.sum = 0;
        for (std::size_t w = 0; w < words.size(); ++w) {
          const auto value_at = [&](std::size_t i) {
            const std::size_t at = (words.begin + w) * group + i;
            return at - own.begin < own.size() ? sign * (values[at] & used_triples[at]) : 0;
          };
          next[3 * (1 + w) + axis] =
              group == 2 ? writer.word<2>(value_at) : writer.word<4>(value_at);
        }
        const auto start = static_cast<std::uint32_t>(-kOffset * writer.sum);
        next[axis] = static_cast<std::int32_t>(group == 2 ? (start & 0xFFFFU) * 0x10001U : start);
      }
      next += 3 * (1 + words.size());
    }
    query[kNorms + pose] = writer.squares;
  }
  return writer.may_saturate;
}

}  // namespace shapedex::kernels::cpu
