#include "host/store/writer.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "host/descriptor/features.h"
#include "host/io/output_file.h"
#include "host/segments/block_sums.h"
#include "host/store/listing.h"

namespace shapedex {
namespace {

constexpr std::string_view kLockName = "writer.lock";

// The lock file comes first, and no segment before the catalogue, so this is all that a folder
// holds if its making was cut short.
bool is_barely_begun(const fs::path& folder) {
  const std::string catalog = Catalog::path_in(folder).string();
  return fs::exists(folder / kLockName) &&
         std::all_of(fs::directory_iterator(folder), {}, [&](const fs::path& path) {
           return path.filename() == kLockName || path.string().starts_with(catalog) ||
                  (fs::is_directory(path) && fs::is_empty(path));
         });
}

bool is_named_as_ours(const fs::path& path) {
  const std::string stem = path.stem().string();
  return (path.extension() == ".seg" || path.extension() == ".sum") && stem.size() >= 8 &&
         stem.find_first_not_of("0123456789") == std::string::npos;
}

File lock_folder(const fs::path& folder, const std::optional<Recipe>& recipe) {
  if (recipe) Encoder{*recipe};  // A recipe that cannot work must not leave a folder behind.
  const bool is_ours =
      fs::is_directory(folder) && (Catalog::exists(folder) || is_barely_begun(folder));
  if (!is_ours && (holds_something(folder) || fs::is_regular_file(folder)))
    refuse_to_overwrite(folder, "a shapedex index");
  if (Catalog::exists(folder)) Catalog{folder};  // Someone else's database is refused untouched.
  fs::create_directories(folder);
  File lock(folder / kLockName, O_WRONLY | O_CREAT);
  if (!lock.try_lock())
    throw FileError(folder.string() + " is being written by another process, or merged");
  return lock;
}

Recipe recipe_for(const fs::path& folder, const std::optional<Recipe>& wanted) {
  if (!Catalog::exists(folder)) return wanted.value_or(Recipe::standard());
  Recipe stored = Catalog(folder).recipe();
  if (wanted && !(*wanted == stored)) {
    throw UsageError(fmt::format("{} was made with another recipe: {}", folder.string(),
                                 difference(stored, *wanted)));
  }
  return stored;
}

}  // namespace

std::optional<File> hold_still(const fs::path& folder) {
  if (!fs::exists(folder / kLockName)) return std::nullopt;
  File lock(folder / kLockName, O_RDONLY);
  if (!lock.try_lock(true))
    throw FileError(folder.string() + " is being written by another process");
  return lock;
}

IndexWriter::IndexWriter(fs::path folder, const std::optional<Recipe>& recipe, Call& call)
    : folder_(std::move(folder)),
      lock_(lock_folder(folder_, recipe)),
      encoder_(recipe_for(folder_, recipe)),
      catalog_(folder_, encoder_),
      // One group is gathered while another is written.
      segment_rows_(1 + std::min<std::uint64_t>(call.memory() / 16, 32 << 20) /
                            encoder_.record_bytes()) {
  fs::create_directory(segment_folder(folder_));
  fs::create_directory(block_sums_folder(folder_));
  const std::vector<SegmentInfo> segments = catalog_.segments();
  group_.segment = segments.empty() ? 1 : segments.back().id + 1;
  for (const auto& [segment, description] : find_damage(folder_, segments, encoder_.fields())) {
    call.note(description + "; its models have to be described again");
    catalog_.drop_segment(segment);
  }
  catalog_.commit();
  remove_unlisted_files();
  add_block_sums(folder_, catalog_.segments());
}

// Those that a killed writer left, and those just dropped. Readers that have one open keep it.
void IndexWriter::remove_unlisted_files() {
  std::set<fs::path> listed;
  for (const SegmentInfo& segment : catalog_.segments())
    listed.insert({segment_path(folder_, segment.id), block_sums_path(folder_, segment.id)});
  std::vector<fs::path> unlisted;
  for (const fs::path& folder : {segment_folder(folder_), block_sums_folder(folder_)}) {
    for (const fs::path& path : fs::directory_iterator(folder)) {
      if (is_named_as_ours(path) && !listed.contains(path)) unlisted.push_back(path);
    }
  }
  // A writer that was killed may not have synced the end of the commit that dropped them.
  if (!unlisted.empty()) File(folder_, O_RDONLY).sync();
  for (const fs::path& path : unlisted) fs::remove(path);
}

bool IndexWriter::attach(ModelRow model, const ContentHash& shape) {
  const auto pending = pending_.find(shape);
  const std::optional<Slot> slot =
      pending == pending_.end() ? catalog_.find_shape(shape) : pending->second.slot;
  if (slot) {
    model.slot = *slot;
    group_.models.push_back(std::move(model));
  } else if (pending != pending_.end()) {
    pending->second.waiting.push_back(std::move(model));
  }
  return slot || pending != pending_.end();
}

bool IndexWriter::add_if_known(const ModelRow& model, const ContentHash& shape) {
  const std::lock_guard lock(mutex_);
  return attach(model, shape);
}

bool IndexWriter::add(const ModelRow& model, const ContentHash& shape) {
  const std::lock_guard lock(mutex_);
  if (attach(model, shape)) return true;
  pending_[shape].waiting.push_back(model);
  return false;
}

void IndexWriter::add_shape(const ContentHash& shape, Record record) {
  const std::lock_guard lock(mutex_);
  Pending& pending = pending_.at(shape);
  pending.slot = slot_of(group_.segment, group_.records.size());
  group_.records.push_back(std::move(record));
  group_.shapes.push_back(shape);
  for (ModelRow& model : std::exchange(pending.waiting, {})) attach(std::move(model), shape);
}

void IndexWriter::add(SkippedRow skipped) {
  const std::lock_guard lock(mutex_);
  group_.skipped.push_back(std::move(skipped));
}

bool IndexWriter::is_full() const {
  return group_.records.size() >= segment_rows_ ||
         group_.models.size() + group_.skipped.size() >= 4 * segment_rows_;
}

void IndexWriter::commit_if_due() {
  std::unique_lock lock(mutex_);
  // A kill costs at most a tenth of the work so far, and a long run does not litter segments.
  const bool is_late = since_commit_.seconds() > std::clamp(since_start_.seconds() / 10, 0.5, 60.0);
  if (!is_full() && !is_late) return;
  const std::uint64_t segment = group_.segment;
  const bool must_wait = is_full();
  lock.unlock();

  std::unique_lock committing(commit_mutex_, std::defer_lock);
  if (must_wait) committing.lock();
  if (!must_wait && !committing.try_lock()) return;
  if (group_.segment == segment) write_group();
}

void IndexWriter::commit() {
  const std::lock_guard committing(commit_mutex_);
  write_group();
}

void IndexWriter::write_group() {
  if (has_failed_) return;
  has_failed_ = true;  // Later groups may refer to this one.
  const Stopwatch watch;
  std::unique_lock lock(mutex_);
  Group group;
  group.segment = group_.segment + (group_.records.empty() ? 0 : 1);
  std::swap(group, group_);
  since_commit_.lap();
  lock.unlock();

  std::optional<SegmentInfo> segment;
  if (!group.records.empty())
    segment = write_segment(folder_, group.segment, encoder_.fields(), group.records);

  lock.lock();
  if (segment) catalog_.put(*segment);
  for (std::uint32_t row = 0; row < group.shapes.size(); ++row) {
    catalog_.put_shape(slot_of(group.segment, row), group.shapes[row]);
    pending_.erase(group.shapes[row]);
  }
  for (const SkippedRow& skipped : group.skipped) catalog_.put(skipped);
  for (const ModelRow& model : group.models) catalog_.put(model);
  catalog_.commit();
  has_failed_ = false;
  commit_seconds_ += watch.seconds();
}

void IndexWriter::compact(bool thorough) {
  constexpr std::size_t kMostSmallSegments = 16;
  const Stopwatch watch;
  catalog_.drop_unused_shapes();
  std::vector<SegmentInfo> chosen;
  std::vector<SegmentInfo> small;
  for (const SegmentInfo& segment : catalog_.segments()) {
    const std::size_t unused = segment.rows - catalog_.shapes_in(segment.id).size();
    if (unused > (thorough ? 0 : segment.rows / 4)) {
      chosen.push_back(segment);
    } else if (segment.rows < segment_rows_ / 8) {
      small.push_back(segment);
    }
  }
  if (small.size() > kMostSmallSegments) chosen.insert(chosen.end(), small.begin(), small.end());
  rewrite(chosen);
  if (thorough && !chosen.empty()) catalog_.shrink();
  commit_seconds_ += watch.seconds();
}

void IndexWriter::finish() {
  const Stopwatch watch;
  Listing::refresh(folder_, catalog_);
  commit_seconds_ += watch.seconds();
}

// Old files go as soon as their shapes have moved, so a nearly full disk is enough.
void IndexWriter::rewrite(const std::vector<SegmentInfo>& segments) {
  std::vector<Record> records;
  std::vector<Slot> origins;
  std::vector<std::uint64_t> emptied;
  const auto flush = [&] {
    if (!records.empty())
      catalog_.put(write_segment(folder_, group_.segment, encoder_.fields(), records));
    for (std::uint32_t row = 0; row < origins.size(); ++row)
      catalog_.move_shape(origins[row], slot_of(group_.segment, row));
    for (const std::uint64_t id : emptied) catalog_.drop_segment(id);
    catalog_.commit();
    for (const std::uint64_t id : emptied) {
      fs::remove(segment_path(folder_, id));
      fs::remove(block_sums_path(folder_, id));
    }
    ++group_.segment;
    records.clear();
    origins.clear();
    emptied.clear();
  };
  for (const SegmentInfo& info : segments) {
    const Segment segment(folder_, info, encoder_.fields());
    for (const Slot slot : catalog_.shapes_in(info.id)) {
      if (records.size() == segment_rows_) {
        flush();
        segment.drop_pages();
      }
      records.push_back(segment.record(row_of(slot)));
      origins.push_back(slot);
    }
    emptied.push_back(info.id);
  }
  flush();
}

}  // namespace shapedex
