#include "host/mesh/packed/walk.h"

#include <fmt/core.h>

#include "host/mesh/formats.h"
#include "host/mesh/model_file.h"
#include "shapedex/error.h"

namespace shapedex {

ArchiveWalk::ArchiveWalk(const ByteSource& source, std::string_view name)
    : most_inner_bytes_(kFreeArchiveBytes + kMaxExpansion * source.size) {
  levels_.emplace_back(source, name, "");
}

std::optional<ArchiveReader::Entry> ArchiveWalk::next() {
  failure_ = nullptr;
  while (true) {
    if (inner_bytes_ > most_inner_bytes_) {
      throw DataError(fmt::format("the archives in it unpack to over {} times its size, the limit",
                                  kMaxExpansion));
    }
    const bool outermost = levels_.size() == 1;
    std::optional<ArchiveReader::Entry> entry = next_of_innermost();
    if (!entry && outermost) return std::nullopt;
    if (!entry) continue;
    if (failure_ || kind_of(entry->path) != FileKind::kArchive) return entry;
    try {
      enter(entry->path);
    } catch (const DataError&) {
      failure_ = std::current_exception();
      return entry;
    }
  }
}

// Leaves an inner archive at its end or its first fault.
std::optional<ArchiveReader::Entry> ArchiveWalk::next_of_innermost() {
  Level& level = levels_.back();
  std::optional<ArchiveReader::Entry> entry;
  try {
    entry = level.reader.next();
  } catch (const DataError&) {
    if (levels_.size() == 1) throw;
    failure_ = std::current_exception();
    entry = {level.prefix.substr(0, level.prefix.size() - 1), 0, {}};
  }
  if (entry && !failure_) {
    entry->path = unique(level.prefix + entry->path);
    if (!entry->same_as.empty()) entry->same_as.insert(0, level.prefix);
  } else if (levels_.size() > 1) {
    inner_bytes_ += level.reader.unpacked();
    levels_.pop_back();
  }
  return entry;
}

void ArchiveWalk::enter(const std::string& path) {
  if (levels_.size() == kMaxArchiveNesting) {
    throw DataError(fmt::format("archives are nested over {} deep, the limit", kMaxArchiveNesting));
  }
  levels_.emplace_back(ByteSource::of_string(levels_.back().reader.read_all(kMaxInnerArchiveBytes)),
                       path, path + '/');
}

// Appending to a tar leaves several files of one name.
std::string ArchiveWalk::unique(const std::string& path) {
  const int times = ++times_seen_[path];
  if (times == 1) return path;
  const std::size_t stem = path.size() - ending_of(path).size();
  return unique(fmt::format("{}~{}{}", path.substr(0, stem), times, path.substr(stem)));
}

std::string ArchiveWalk::read() {
  if (failure_) std::rethrow_exception(failure_);
  return levels_.back().reader.read_all();
}

}  // namespace shapedex
