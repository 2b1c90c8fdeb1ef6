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

// An index keeps its views whether or not they are asked for again.
Recipe recipe_for(const fs::path& folder, const std::optional<Recipe>& wanted, bool with_views) {
  with_views = with_views || (wanted && wanted->views);
  if (!Catalog::exists(folder)) {
    Recipe recipe = wanted ? *wanted : Recipe::standard();
    recipe.views = with_views;
    return recipe;
  }
  Recipe stored = Catalog(folder).recipe();
  if (wanted && !wanted->compares_with(stored)) {
    throw UsageError(fmt::format("{} was made with another recipe: {}", folder.string(),
                                 difference(stored, *wanted)));
  }
  if (with_views && !stored.views)
    throw UsageError(folder.string() + " was made without views; they need a new index");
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

IndexWriter::IndexWriter(fs::path folder, const std::optional<Recipe>& recipe, Call& call,
                         bool with_parts, bool with_views)
    : folder_(std::move(folder)),
      lock_(lock_folder(folder_, recipe)),
      encoder_(recipe_for(folder_, recipe, with_views)),
      catalog_(folder_, encoder_),
      // One group is gathered while two are written.
      segment_rows_(1 + std::min<std::uint64_t>(call.memory() / 16, 32 << 20) /
                            encoder_.stored_bytes()) {
  fs::create_directory(segment_folder(folder_));
  fs::create_directory(block_sums_folder(folder_));
  const std::vector<SegmentInfo> segments = catalog_.segments();
  group_.segment = segments.empty() ? 1 : segments.back().id + 1;
  for (const auto& [segment, description] :
       find_damage(folder_, segments, encoder_.stored_fields())) {
    call.note(description + "; its models have to be described again");
    catalog_.drop_segment(segment);
  }
  if (with_parts) catalog_.start_parts();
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

bool IndexWriter::attach(const ModelRow& model, const ContentHash& shape) {
  if (!slots_) {
    std::unordered_map<ContentHash, Slot, HashOfHash> stored;
    with_catalog([&](Catalog& catalog) {
      catalog.visit_shapes([&](const ShapeRow& row) {
        stored.emplace(row.hash, row.slot);
        return true;
      });
    });
    slots_ = std::move(stored);
  }
  if (const auto known = slots_->find(shape); known != slots_->end()) {
    group_.changes.models.emplace_back(model).slot = known->second;
    return true;
  }
  const auto awaited = awaited_.find(shape);
  if (awaited != awaited_.end()) awaited->second.push_back(model);
  return awaited != awaited_.end();
}

bool IndexWriter::add_if_known(const ModelRow& model, const ContentHash& shape) {
  const std::lock_guard lock(mutex_);
  return attach(model, shape);
}

bool IndexWriter::add(ModelRow model, const ContentHash& shape) {
  const std::lock_guard lock(mutex_);
  if (attach(model, shape)) return true;
  awaited_[shape].push_back(std::move(model));
  return false;
}

void IndexWriter::add_shape(const ContentHash& hash, StoredShape shape) {
  const std::lock_guard lock(mutex_);
  Changes& changes = group_.changes;
  const Slot slot = slot_of(group_.segment, group_.records.size());
  for (ModelRow& model : awaited_.at(hash))
    changes.models.emplace_back(std::move(model)).slot = slot;
  awaited_.erase(hash);
  slots_->emplace(hash, slot);
  changes.shapes.push_back({slot, hash, shape.size, shape.parts.size()});
  for (std::size_t i = 0; i < shape.parts.size(); ++i) {
    PartRow& part = changes.parts.emplace_back(std::move(shape.parts[i]));
    part.position = 1 + i;
    part.slot = slot + part.position;
  }
  std::ranges::move(shape.records, std::back_inserter(group_.records));
}

void IndexWriter::add(SkippedRow skipped) {
  const std::lock_guard lock(mutex_);
  group_.changes.skipped.push_back(std::move(skipped));
}

bool IndexWriter::is_full() const {
  return group_.records.size() >= segment_rows_ ||
         group_.changes.models.size() + group_.changes.skipped.size() >= 4 * segment_rows_;
}

void IndexWriter::commit_if_due() {
  constexpr unsigned kMostWriting = 2;
  constexpr std::uint64_t kMostUncommitted = 8;  // Groups, of which only the rows are in memory.
  std::unique_lock lock(mutex_);
  written_.wait(lock, [&] { return writing_ < kMostWriting || !is_full(); });
  // A kill costs at most a tenth of the work so far, and a long run does not litter segments.
  const bool is_late = since_commit_.seconds() > std::clamp(since_start_.seconds() / 10, 0.5, 60.0);
  if (writing_ == kMostWriting || !(is_full() || is_late)) return;
  const Stopwatch watch;
  const std::uint64_t number = end_group(lock);
  committer_.wait_for(number - std::min(number, kMostUncommitted));
  write_seconds_ += watch.seconds();
}

void IndexWriter::commit() {
  const Stopwatch watch;
  std::unique_lock lock(mutex_);
  committer_.wait_for(end_group(lock) + 1);
  write_seconds_ += watch.seconds();
}

// Gives up the lock, and returns the group's number.
std::uint64_t IndexWriter::end_group(std::unique_lock<TimedMutex>& lock) {
  const std::uint64_t next_segment = group_.segment + (group_.records.empty() ? 0 : 1);
  Group group = std::exchange(group_, {group_.number + 1, next_segment, {}, {}});
  since_commit_.lap();
  ++writing_;
  lock.unlock();
  try {
    if (!group.records.empty()) {
      group.changes.segment = std::make_unique<WrittenSegment>(write_segment(
          folder_, group.segment, encoder_.stored_fields(), std::exchange(group.records, {})));
    }
    std::ranges::stable_sort(group.changes.models, {}, &ModelRow::name);  // Quicker to insert.
    committer_.add(group.number, std::move(group.changes));
  } catch (...) {
    committer_.fail(std::current_exception());
  }
  const std::lock_guard again(mutex_);
  --writing_;
  written_.notify_all();
  return group.number;
}

void IndexWriter::compact(bool thorough) {
  constexpr std::size_t kMostSmallSegments = 16;
  const Stopwatch watch;
  catalog_.drop_unused_shapes();
  std::vector<SegmentInfo> chosen;
  std::vector<SegmentInfo> small;
  const std::vector<SegmentInfo> segments = catalog_.segments();
  std::uint64_t rows = 0;
  for (const SegmentInfo& segment : segments) rows += segment.rows;
  // Rewriting takes one thread, so it spares the few dozen segments of a first run.
  const std::uint64_t few_rows =
      std::min(std::max<std::uint64_t>(rows / 64, 256), segment_rows_ / 8);
  for (const SegmentInfo& segment : segments) {
    const std::size_t unused = segment.rows - catalog_.rows_in_use(segment.id);
    if (unused > (thorough ? 0 : segment.rows / 4)) {
      chosen.push_back(segment);
    } else if (segment.rows < few_rows) {
      small.push_back(segment);
    }
  }
  if (small.size() > kMostSmallSegments) chosen.insert(chosen.end(), small.begin(), small.end());
  rewrite(chosen);
  if (thorough && !chosen.empty()) catalog_.shrink();
  write_seconds_ += watch.seconds();
}

void IndexWriter::finish() {
  const Stopwatch watch;
  Listing::refresh(folder_, catalog_);
  write_seconds_ += watch.seconds();
}

// Old files go as soon as their shapes have moved, so a nearly full disk is enough.
void IndexWriter::rewrite(const std::vector<SegmentInfo>& segments) {
  std::vector<Record> records;
  std::vector<ShapeRow> origins;
  std::vector<std::uint64_t> emptied;
  const auto flush = [&] {
    if (!records.empty()) {
      const WrittenSegment segment =
          write_segment(folder_, group_.segment, encoder_.stored_fields(), records);
      segment.sync();
      catalog_.put(segment.info);
    }
    Slot slot = slot_of(group_.segment, 0);
    for (const ShapeRow& shape : origins) {
      catalog_.move_shape(shape, slot);
      slot += 1 + shape.parts;
    }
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
    const Segment segment(folder_, info, encoder_.stored_fields());
    for (const ShapeRow& shape : catalog_.shapes_in(info.id)) {
      if (records.size() >= segment_rows_) {
        flush();
        segment.drop_pages();
      }
      for (Slot slot = shape.slot; slot <= shape.slot + shape.parts; ++slot)
        records.push_back(segment.record(row_of(slot)));
      origins.push_back(shape);
    }
    emptied.push_back(info.id);
  }
  flush();
}

}  // namespace shapedex
