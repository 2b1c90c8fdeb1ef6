#include "host/mesh/packed/finder.h"

#include "host/mesh/formats.h"
#include "host/mesh/unicode.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

constexpr std::uint64_t kMostKeptBytes = 128 << 20;

}  // namespace

std::string MemberFinder::read(const std::string& path) {
  const std::lock_guard lock(mutex_);
  return find(composed(path));
}

std::string MemberFinder::find(const std::string& path) {
  if (const auto kept = kept_.find(path); kept != kept_.end()) return kept->second;
  const auto known = places_.find(path);
  const bool may_exist = known != places_.end() || !knows_all_places_;
  if (may_exist && (!walk_ || (known != places_.end() && known->second < passed_))) {
    passed_ = 0;
    walk_.emplace(source_, name_);
  }
  while (may_exist) {
    std::optional<ArchiveReader::Entry> entry;
    try {
      entry = walk_->next();
    } catch (...) {
      walk_.reset();
      throw;
    }
    if (!entry) {
      knows_all_places_ = true;
      walk_.reset();
      break;
    }
    const std::size_t place = passed_++;
    places_.emplace(entry->path, place);
    if (!entry->same_as.empty()) {
      if (entry->path != path) continue;
      const auto target = places_.find(entry->same_as);
      if (target == places_.end() || target->second >= place) break;
      return find(entry->same_as);
    }
    const bool worth_keeping = use_ == Use::kOften && entry->size <= kMostKeptBytes / 2 &&
                               (entry->path == path || ending_of(entry->path) == ".bin");
    if (entry->path != path && !worth_keeping) continue;
    try {
      std::string bytes = walk_->read();
      if (worth_keeping) keep(entry->path, bytes);
      if (entry->path == path) return bytes;
    } catch (const DataError&) {
      if (entry->path == path) throw;
    }
  }
  throw DataError(std::string(kNoSuchMember) + path);
}

void MemberFinder::keep(const std::string& path, const std::string& bytes) {
  if (!kept_.emplace(path, bytes).second) return;
  oldest_first_.push_back(path);
  for (kept_bytes_ += bytes.size(); kept_bytes_ > kMostKeptBytes; oldest_first_.pop_front()) {
    kept_bytes_ -= kept_.extract(oldest_first_.front()).mapped().size();
  }
}

}  // namespace shapedex
