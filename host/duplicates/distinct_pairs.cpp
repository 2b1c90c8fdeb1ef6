#include "host/duplicates/distinct_pairs.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <charconv>

#include "host/io/output_file.h"
#include "host/io/text.h"
#include "shapedex/error.h"

namespace shapedex::duplicates {
namespace {

// Empty for an index without models.
fs::path folder_of_index(const Snapshot& snapshot) {
  if (snapshot.segments.empty() || !snapshot.segments[0].origin()) return {};
  return resolved(snapshot.segments[0].origin()->index);
}

fs::path marks_beside(const fs::path& index) { return with_suffix(index, ".not-the-same"); }

DistinctPairs::Pair lesser_first(const DistinctPairs::Pair& pair) {
  return {std::min(pair[0], pair[1]), std::max(pair[0], pair[1])};
}

std::string line_of_pair(const DistinctPairs::Pair& pair) {
  return hash_text(pair[0]) + ' ' + hash_text(pair[1]);
}

std::optional<DistinctPairs::Pair> pair_on_line(std::string_view line) {
  constexpr std::size_t kDigits = 16;
  DistinctPairs::Pair pair{};
  if (line.size() != 4 * kDigits + 1) return std::nullopt;
  for (std::size_t i = 0; i < 4; ++i) {
    const char* const digits = line.data() + i * kDigits + i / 2;
    std::from_chars(digits, digits + kDigits, pair[i / 2][i % 2], 16);
  }
  return line_of_pair(pair) == line ? std::optional(pair) : std::nullopt;
}

}  // namespace

std::string hash_text(const ContentHash& hash) {
  return fmt::format("{:016x}{:016x}", hash[0], hash[1]);
}

DistinctPairs::DistinctPairs(const Snapshot& snapshot) {
  const fs::path folder = folder_of_index(snapshot);
  if (folder.empty() || !holds_something(marks_beside(folder))) return;
  const std::string bytes = read_file(marks_beside(folder));
  std::string_view rest = without_byte_order_mark(bytes);
  for (std::size_t number = 1; !rest.empty(); ++number) {
    const std::string_view line = trimmed(take_line(rest));
    if (line.empty() || line.starts_with('#')) continue;
    const std::optional<Pair> pair = pair_on_line(line);
    if (!pair) {
      throw DataError(fmt::format("{}, line {}: expected two content hashes",
                                  marks_beside(folder).native(), number));
    }
    pairs_.insert(lesser_first(*pair));
  }
}

void DistinctPairs::mark(const Snapshot& snapshot, std::span<const Pair> pairs, bool are_distinct) {
  if (pairs.empty()) return;
  const fs::path folder = folder_of_index(snapshot);
  const File lock(folder, O_RDONLY);
  flock(lock.descriptor(), LOCK_EX);  // Another thread's or server's marks must not be lost.
  DistinctPairs marks(snapshot);
  for (const Pair& pair : pairs) {
    if (pair[0] == pair[1]) throw UsageError("files with the same bytes are always the same");
    marks.pairs_.erase(lesser_first(pair));
    if (are_distinct) marks.pairs_.insert(lesser_first(pair));
  }
  OutputFile file(marks_beside(folder));
  file.write("# Pairs that `shapedex duplicates` leaves out, by their files' content hashes.\n");
  file.write(marks.text());
  file.commit();
}

bool DistinctPairs::contains(const ContentHash& a, const ContentHash& b) const {
  return pairs_.contains(lesser_first({a, b}));
}

std::string DistinctPairs::text() const {
  std::string lines;
  for (const Pair& pair : pairs_) lines += line_of_pair(pair) + '\n';
  return lines;
}

}  // namespace shapedex::duplicates
