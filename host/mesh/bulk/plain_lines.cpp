// A mask of a line's digits gives every boundary at once, where reading byte by byte would
// mispredict a branch for each number. The line ends come from masks of their own, so that
// the processor can work on several lines at a time.
#include "host/mesh/bulk/plain_lines.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "host/mesh/scalar_type.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace shapedex::plain {
namespace {

// No function here looks further ahead: the last lines of a file take the general path.
constexpr std::ptrdiff_t kLookAhead = 256;
constexpr unsigned kLongestLine = 128;

// Bit i tells whether at[i] is within [low, high], for 16 * `kBlocks` bytes.
template <int kBlocks>
std::uint64_t mask_of_range(const char* at, std::uint8_t low, std::uint8_t high) {
  std::uint64_t mask = 0;
  for (int block = 0; block < kBlocks; ++block) {
    using Bytes = std::uint8_t __attribute__((vector_size(16)));
    Bytes bytes;
    std::memcpy(&bytes, at + 16 * block, sizeof bytes);
    const auto hits = bytes - low <= static_cast<std::uint8_t>(high - low);
#ifdef __SSE2__
    const std::uint64_t bits = _mm_movemask_epi8(std::bit_cast<__m128i>(hits));
#else
    const auto gather = [&](int half) {
      const auto word = load<std::uint64_t>(reinterpret_cast<const char*>(&hits) + 8 * half);
      return (word & 0x0101010101010101) * 0x0102040810204080 >> 56;
    };
    const std::uint64_t bits = gather(0) | gather(1) << 8;
#endif
    mask |= bits << 16 * block;
  }
  return mask;
}

// Null if it is too far off.
template <int kBlocks>
const char* line_end(const char* at) {
  for (unsigned offset = 0; offset < kLongestLine; offset += 16 * kBlocks) {
    const std::uint64_t ends = mask_of_range<kBlocks>(at + offset, '\n', '\r');
    if (ends == 0) continue;
    const char* const end = at + offset + std::countr_zero(ends);
    return *end == '\n' || *end == '\r' ? end : nullptr;
  }
  return nullptr;
}

// The value of the first 1 to 8 bytes of a word of digits, summed in pairs.
std::int64_t value_of_digits(std::uint64_t word, unsigned count) {
  word = word << (-8 * count & 63) & 0x0F0F0F0F0F0F0F0F;
  word = word * (10 << 8 | 1) >> 8 & 0x00FF00FF00FF00FF;
  word = word * (100 << 16 | 1) >> 16 & 0x0000FFFF0000FFFF;
  return word * (std::uint64_t{10000} << 32 | 1) >> 32;
}

std::int64_t value_of_digits(const char* at, unsigned count) {
  return value_of_digits(load<std::uint64_t>(at), count);
}

constexpr auto kPowersOfTen = [] {
  std::array<double, 23> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

// Walks over the runs of digits in a line. Each run ends at one byte that is no digit.
template <int kBlocks>
class Numbers {
 public:
  explicit Numbers(const char* line)
      : line_(line), ends_(~mask_of_range<kBlocks>(line, '0', '9')) {}

  // Reads three numbers with `read`, and returns their end or null.
  template <class T>
  const char* three(bool (Numbers::*read)(T&), T& a, T& b, T& c) {
    const bool found = (this->*read)(a) && last_end() == ' ' && (this->*read)(b) &&
                       last_end() == ' ' && (this->*read)(c) && start_ <= 16 * kBlocks;
    return found ? line_ + start_ - 1 : nullptr;
  }

  bool whole(std::uint32_t& value) {
    const char* const digits = line_ + start_;
    const unsigned count = take_run();
    value = value_of_digits(digits, count);
    return count - 1 < 8;
  }

  // Up to 15 digits and a power of ten up to 22 are both exact in a double, so one multiplication
  // or division rounds correctly (Clinger, "How to read floating point numbers accurately", 1990).
  bool decimal(double& value) {
    const std::uint64_t is_negative = skip('-');
    const char* const digits = line_ + start_;
    const unsigned before = take_run();
    const unsigned after = last_end() == '.' ? take_run() : 0;
    if (before - 1 >= 7 || before + after > 15) return false;
    const std::uint64_t whole_part = (std::uint64_t{1} << 8 * before) - 1;
    const std::uint64_t without_point = (load<std::uint64_t>(digits) & whole_part) |
                                        (load<std::uint64_t>(digits + 1) & ~whole_part);
    if (const unsigned count = before + after; count <= 8) {
      value = value_of_digits(without_point, count);
    } else {
      value = value_of_digits(without_point, 8) * kPowersOfTen[count - 8] +
              value_of_digits(digits + 9, count - 8);
    }
    std::int64_t places = after;
    if ((last_end() | ' ') == 'e') {
      const bool shrinks = line_[start_] == '-';
      skip(shrinks ? '-' : '+');
      std::uint32_t exponent = 0;
      if (!whole(exponent)) return false;
      places += shrinks ? exponent : -std::int64_t{exponent};
      if (std::abs(places) >= std::ssize(kPowersOfTen)) return false;
      if (places < 0) value *= kPowersOfTen[-std::exchange(places, 0)];
    }
    value /= kPowersOfTen[places];
    value = std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) | is_negative << 63);
    return true;
  }

 private:
  [[nodiscard]] char last_end() const { return line_[start_ - 1]; }

  // Past the mask every run is empty, which ends the reading well before `ends_` runs out.
  unsigned take_run() {
    const unsigned end = __builtin_ctzll(ends_);
    ends_ &= ends_ - 1;
    return end - std::exchange(start_, end + 1);
  }

  bool skip(char sign) {
    const bool found = line_[start_] == sign;
    start_ += found;
    ends_ &= ends_ - found;
    return found;
  }

  const char* line_;
  std::uint64_t ends_;
  unsigned start_ = 0;
};

const char* read_vertex(const char* at, Vertex& vertex) {
  return Numbers<3>(at).three(&Numbers<3>::decimal, vertex[0], vertex[1], vertex[2]);
}

// Of its start, middle and end. A short line takes in some of the words around it.
std::uint64_t hash_of_line(std::string_view line) {
  const char* const at = line.data();
  return (load<std::uint64_t>(at) * 0x9E3779B97F4A7C15 +
          load<std::uint64_t>(at + line.size() / 2 - 4) * 0xC2B2AE3D27D4EB4F +
          load<std::uint64_t>(at + line.size() - 8) * 0xD6E8FEB86659FD93) >>
         48;
}

// The line ends of a text in order, found 64 bytes at a time.
class LineEnds {
 public:
  explicit LineEnds(const char* text) : block_(text), ends_(mask_at(text)) {}

  // Null if there is none within two blocks.
  const char* next() {
    for (int blocks = 0; ends_ == 0; ends_ = mask_at(block_ += 64)) {
      if (++blocks > 2) return nullptr;
    }
    return block_ + __builtin_ctzll(std::exchange(ends_, ends_ & (ends_ - 1)));
  }

 private:
  static std::uint64_t mask_at(const char* at) { return mask_of_range<4>(at, '\n', '\r'); }

  const char* block_;
  std::uint64_t ends_;
};

// `read` returns the end of the numbers or null, and `keep` takes them.
template <class Read, class Keep>
std::size_t read_lines(std::string_view& text, Lines lines, const Read& read, const Keep& keep) {
  if (std::ssize(text) < kLookAhead) return 0;
  const std::size_t skipped = lines.prefix.size();
  const std::uint16_t prefix = skipped == 0 ? 0 : load<std::uint16_t>(lines.prefix.data());
  const std::uint16_t prefix_mask = skipped == 0 ? 0 : UINT16_MAX;
  const char* at = text.data();
  const char* const text_end = at + text.size();
  LineEnds line_ends(at);
  std::size_t count = 0;
  for (; count < lines.most && text_end - at >= kLookAhead; ++count) {
    const char* const end = line_ends.next();
    if (end == nullptr || (load<std::uint16_t>(at) & prefix_mask) != prefix) break;
    const char* const after = read(at + skipped);
    if (after == nullptr) break;
    if (after != end) {
      const bool goes_on = end[-1] == '\\' || end[-2] == '\\';
      if (*after != ' ' || goes_on || (after + 1 != end && !lines.may_have_more_fields)) break;
    }
    if (*end != '\n' && *end != '\r') break;
    keep();
    at = (end[0] == '\r' && end[1] == '\n' ? line_ends.next() : end) + 1;
  }
  text = {at, text_end};
  return count;
}

}  // namespace

[[gnu::flatten, gnu::noinline]] std::size_t read_vertices(std::string_view& text,
                                                          const Lines& lines,
                                                          std::vector<Vertex>& vertices) {
  Vertex vertex{};
  return read_lines(
      text, lines, [&](const char* at) { return read_vertex(at, vertex); },
      [&] {
        vertices.emplace_back() = {vertex[0], vertex[1], vertex[2]};
      });
}

[[gnu::flatten, gnu::noinline]] std::size_t read_triangles(std::string_view& text,
                                                           const Lines& lines, std::uint32_t first,
                                                           std::size_t vertices,
                                                           std::vector<kernels::Face>& faces) {
  std::uint32_t a = 0;
  std::uint32_t b = 0;
  std::uint32_t c = 0;
  const auto read = [&, vertices](const char* at) {
    const char* const after = Numbers<2>(at).three(&Numbers<2>::whole, a, b, c);
    return a - first < vertices && b - first < vertices && c - first < vertices ? after : nullptr;
  };
  return read_lines(text, lines, read, [&] {
    faces.emplace_back() = {a - first, b - first, c - first};
  });
}

[[gnu::flatten, gnu::noinline]] std::size_t read_facets(std::string_view& text,
                                                        const FacetLayout& layout,
                                                        std::span<RecentLine> recent,
                                                        RawMesh& mesh) {
  const char* const text_end = text.data() + text.size();
  const char* at = text.data();
  const auto skip = [&](std::string_view gap) {
    if (at == nullptr || text_end - at < std::ssize(gap) + kLookAhead) return false;
    at += gap.size();
    return std::memcmp(at - gap.size(), gap.data(), gap.size()) == 0;
  };
  std::size_t count = 0;
  for (; text_end - at >= kLookAhead; ++count) {
    at = line_end<2>(at);
    std::array<std::uint32_t, 3> corners{};
    for (int k = 0; k < 3; ++k) {
      if (!skip(layout.before_vertex[k])) return count;
      const char* const start = at;
      at = line_end<3>(start);
      if (at == nullptr || at == start) return count;
      const std::string_view line(start, at);
      RecentLine& known = recent[hash_of_line(line) & (recent.size() - 1)];
      if (known.text != line) {
        Vertex vertex;
        const char* const after = read_vertex(start, vertex);
        if (after == nullptr || (after != at && (after + 1 != at || *after != ' '))) return count;
        known = {line, static_cast<std::uint32_t>(mesh.vertices.size())};
        mesh.vertices.emplace_back() = {vertex[0], vertex[1], vertex[2]};
      }
      corners[k] = known.vertex;
    }
    if (!skip(layout.to_next_normal)) break;
    mesh.faces.emplace_back() = {corners[0], corners[1], corners[2]};
    text = {at, text_end};
  }
  return count;
}

}  // namespace shapedex::plain
