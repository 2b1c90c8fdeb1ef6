#include "host/mesh/parts/recent_parts.h"

#include <list>
#include <mutex>
#include <optional>

#include "host/io/hash.h"
#include "host/mesh/formats.h"
#include "host/mesh/parts/labels.h"

namespace shapedex {
namespace {

struct SplitFile {
  std::mutex mutex;  // Held while it is parsed, so that other threads wait for the result.
  std::vector<std::pair<std::string, ContentHash>> companions;
  std::optional<std::vector<PreparedPart>> parts;
};

class RecentFiles {
 public:
  std::shared_ptr<SplitFile> find_or_add(const ContentHash& hash) {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(entries_, hash, &Entry::hash);
    if (found == entries_.end()) {
      entries_.push_front({hash, std::make_shared<SplitFile>()});
    } else {
      entries_.splice(entries_.begin(), entries_, found);
    }
    return entries_.front().file;
  }

  // The latest file stays whatever its size.
  void note_size(const ContentHash& hash, std::size_t bytes) {
    constexpr std::size_t kMostFiles = 64;
    constexpr std::size_t kMostBytes = 64 << 20;
    const std::lock_guard lock(mutex_);
    std::size_t total = 0;
    for (Entry& entry : entries_) total += entry.hash == hash ? entry.bytes = bytes : entry.bytes;
    while (entries_.size() > kMostFiles || (entries_.size() > 1 && total > kMostBytes)) {
      total -= entries_.back().bytes;
      entries_.pop_back();
    }
  }

 private:
  struct Entry {
    ContentHash hash;
    std::shared_ptr<SplitFile> file;
    std::size_t bytes = 0;
  };

  std::mutex mutex_;
  std::list<Entry> entries_;  // The latest first.
};

}  // namespace

PreparedMesh parse_part(ModelFile file) {
  static RecentFiles recent;
  const std::string label = std::exchange(file.part, {});
  const ContentHash hash = content_hash(file.bytes, short_hash(ending_of(file.name)));
  const std::shared_ptr<SplitFile> split = recent.find_or_add(hash);
  const std::lock_guard lock(split->mutex);

  // The caller may note each companion that is read, so none is asked for twice.
  std::vector<std::pair<std::string, Companion>> already_read;
  for (const auto& [reference, contents] : split->companions) {
    if (!split->parts) break;
    already_read.emplace_back(reference, file.read_companion(reference));
    if (content_hash(already_read.back().second.bytes) != contents) split->parts.reset();
  }
  if (!split->parts) {
    split->companions.clear();
    file.read_companion = [&, read = std::move(file.read_companion)](std::string_view reference) {
      const std::size_t next = split->companions.size();
      const bool is_read = next < already_read.size() && already_read[next].first == reference;
      Companion companion = is_read ? std::move(already_read[next].second) : read(reference);
      split->companions.emplace_back(reference, content_hash(companion.bytes));
      return companion;
    };
    recent.note_size(hash, 0);
    split->parts = parse_with_parts(std::move(file)).parts;
    std::size_t bytes = 0;
    for (const PreparedPart& part : *split->parts)
      bytes += bytes_of(part.mesh.vertices).size() + bytes_of(part.mesh.faces).size();
    recent.note_size(hash, bytes);
  }
  return find_part(*split->parts, label).mesh;
}

}  // namespace shapedex
