#include "host/ingest/walker.h"

#include <dirent.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <memory>

#include "host/io/hash.h"
#include "host/io/sequences.h"

namespace shapedex {
namespace {

// Enough that a lock for each step costs nothing, and few enough that one folder keeps all threads
// busy.
constexpr std::size_t kNamesPerStep = 64;
// Bounds the memory, and the work that a folder with several names can waste.
constexpr std::size_t kMostStepsAhead = 64;

std::uint64_t hash_of(const struct stat& status, std::uint64_t seed) {
  const std::array<std::int64_t, 5> facts{status.st_size, status.st_mtim.tv_sec,
                                          status.st_mtim.tv_nsec, status.st_ctim.tv_sec,
                                          status.st_ctim.tv_nsec};
  return short_hash(bytes_of(facts), seed);
}

void note_error(Entry& entry) {
  entry.is_gone = errno == ENOENT || errno == ENOTDIR;
  entry.problem = std::generic_category().message(errno);
  entry.kind = FileKind::kMesh;
}

}  // namespace

std::uint64_t identity_of(const struct stat& status) {
  return hash_of(status,
                 short_hash(bytes_of(std::array<std::uint64_t, 2>{status.st_dev, status.st_ino})));
}

std::uint64_t identity_of(const fs::path& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 ? identity_of(status) : 0;
}

std::uint64_t stamp_of(const struct stat& status) {
  // Clocks tick every few milliseconds, but a whole second here may mean two-second time stamps.
  const double settling = status.st_ctim.tv_nsec == 0 ? 2 : 0.02;
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  const double age = static_cast<double>(now.tv_sec - status.st_ctim.tv_sec) +
                     1e-9 * static_cast<double>(now.tv_nsec - status.st_ctim.tv_nsec);
  return std::abs(age) < settling ? 0 : hash_of(status, 0) | 1;
}

Walker::Walker(const Selection& selection) : selection_(&selection) {
  for (auto start = selection.starts.begin(); start != selection.starts.end();) {
    Names names{{start->root, ""}, {}, 0};
    for (; start != selection.starts.end() && start->root == names.folder.root; ++start)
      names.left.push_back(start->path);
    std::ranges::reverse(names.left);
    append_steps(std::move(names), steps_);
  }
}

void Walker::append_steps(Names names, std::list<Step>& steps) {
  while (!names.left.empty()) {
    const auto first =
        names.left.end() - std::min<std::ptrdiff_t>(kNamesPerStep, names.left.size());
    steps.push_back({{names.folder,
                      {std::make_move_iterator(first), std::make_move_iterator(names.left.end())},
                      names.depth}});
    names.left.erase(first, names.left.end());
  }
}

std::optional<Entry> Walker::next() {
  if (batch_.empty()) std::ranges::move(next_batch(), std::back_inserter(batch_));
  if (batch_.empty()) return std::nullopt;
  Entry entry = std::move(batch_.front());
  batch_.pop_front();
  return entry;
}

std::vector<Entry> Walker::next_batch() {
  std::unique_lock lock(mutex_);
  for (;;) {
    if (std::vector<Entry> entries = take_finished(); !entries.empty() || steps_.empty())
      return entries;
    const auto end = std::ranges::next(steps_.begin(), kMostStepsAhead, steps_.end());
    const auto step = std::ranges::find(steps_.begin(), end, Step::kWaiting, &Step::state);
    if (step == end) {
      changed_.wait(lock);
      continue;
    }
    step->state = Step::kBusy;
    lock.unlock();
    std::list<Step> rest;
    try {
      rest = run(*step);
    } catch (...) {
      step->failure = std::current_exception();
    }
    lock.lock();
    steps_.splice(std::next(step), rest);
    step->state = Step::kDone;
    changed_.notify_all();
  }
}

// Goes into folders as it meets them, and returns what it had no time for.
std::list<Walker::Step> Walker::run(Step& step) {
  std::vector<Names> open{{step.names.folder, std::move(step.names.left), step.names.depth}};
  for (std::size_t visits = 0; visits < kNamesPerStep && !open.empty(); ++visits) {
    auto& [folder, left, depth] = open.back();
    const std::string name = take_last(left);
    std::optional<Found> found =
        visit({folder.root, folder.path.empty() ? name : folder.path + '/' + name}, depth);
    if (left.empty()) open.pop_back();
    if (!found) continue;
    if (found->kind == Found::kFolder) {
      if (auto inner = list(*found); inner && !inner->left.empty())
        open.push_back(std::move(*inner));
    }
    step.found.push_back(std::move(*found));
  }
  std::list<Step> rest;
  while (!open.empty()) append_steps(take_last(open), rest);
  return rest;
}

std::vector<Entry> Walker::take_finished() {
  std::vector<Entry> entries;
  while (entries.empty() && !steps_.empty()) {
    const Step& first = steps_.front();
    const bool is_needless = first.state == Step::kWaiting && first.names.depth > deepest_wanted_;
    if (first.state != Step::kDone && !is_needless) break;
    Step step = std::move(steps_.front());
    steps_.pop_front();
    changed_.notify_all();
    if (step.failure && step.names.depth <= deepest_wanted_) std::rethrow_exception(step.failure);
    for (auto& [kind, depth, entry] : step.found) {
      if (depth > deepest_wanted_) continue;
      deepest_wanted_ = SIZE_MAX;
      if (kind == Found::kOtherFile) {
        ++other_files_;
      } else if (entry.identity != 0 && !visited_.insert(entry.identity).second) {
        deepest_wanted_ = depth;
      } else if (kind == Found::kFile || !entry.problem.empty()) {
        entries.push_back(std::move(entry));
      }
    }
  }
  return entries;
}

bool Walker::passes_over(const Place& place) const {
  return selection_->excludes(place) ||
         ('/' + place.path + '/').find("/.git/") != std::string::npos;
}

std::optional<Walker::Found> Walker::visit(const Place& place, std::size_t depth) const {
  if (passes_over(place)) return std::nullopt;
  Found found{Found::kFile, depth, {&selection_->roots, place, kind_of(place.path)}};
  Entry& entry = found.entry;
  const bool is_of_interest = depth == 0 || entry.kind != FileKind::kOther;
  const std::string path = selection_->roots.path_of(place);
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0) {
    if (!is_of_interest && errno == ENOENT) return std::nullopt;
    note_error(entry);
    return found;
  }
  if (S_ISLNK(status.st_mode)) {
    if (stat(path.c_str(), &status) != 0) {
      if (!is_of_interest) return std::nullopt;
      note_error(entry);
      return found;
    }
    take_name_of_target(entry, S_ISDIR(status.st_mode));
  }
  entry.identity = identity_of(status);
  if (S_ISDIR(status.st_mode) || !is_of_interest) {
    found.kind = S_ISDIR(status.st_mode) ? Found::kFolder : Found::kOtherFile;
    return found;
  }
  if (entry.kind == FileKind::kOther) entry.kind = FileKind::kMesh;  // The reader will say why not.
  entry.size = status.st_size;
  entry.stamp = stamp_of(status);
  entry.inode = status.st_ino;
  return found;
}

void Walker::take_name_of_target(Entry& link, bool is_folder) const {
  const auto target = selection_->roots.place_of(resolved(selection_->roots.path_of(link.place)));
  // Content-addressed stores keep their files under names that nobody would know.
  if (target && !passes_over(*target) && (is_folder || kind_of(target->path) == link.kind))
    link.place = *target;
}

std::optional<Walker::Names> Walker::list(Found& folder) {
  if (const std::lock_guard lock(mutex_); visited_.contains(folder.entry.identity))
    return std::nullopt;
  const fs::path path = selection_->roots.path_of(folder.entry.place);
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(path.c_str()), closedir);
  std::vector<std::string> names;
  if (listing) {
    for (errno = 0; const dirent* item = readdir(listing.get()); errno = 0) {
      const std::string_view name = item->d_name;
      if (name != "." && name != "..") names.emplace_back(name);
    }
  }
  if (errno != 0) {
    note_error(folder.entry);
    return std::nullopt;
  }
  std::sort(names.rbegin(), names.rend());
  // A folder that is a root itself names its own files.
  return Names{selection_->roots.place_of(path).value_or(folder.entry.place), std::move(names),
               folder.depth + 1};
}

}  // namespace shapedex
