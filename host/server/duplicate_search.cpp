#include "host/server/duplicate_search.h"

#include <set>

#include "host/duplicates/distinct_pairs.h"
#include "host/duplicates/shape_set.h"

namespace shapedex::server {

DuplicateSearch::~DuplicateSearch() {
  is_stopping_ = true;
  if (pending_.valid()) pending_.wait();
}

void DuplicateSearch::start(const SharedIndex& index, const DuplicateRequest& request) {
  progress_ = {};
  pending_ = std::async(std::launch::async, [this, index, request]() -> SharedResult {
    const auto result = std::make_shared<Result>();
    Options options{.engine = &engine_};
    options.progress = [this](const Progress& now) {
      const std::lock_guard lock(mutex_);
      progress_ = {std::string(now.unit), now.done, now.total};
      return !is_stopping_;
    };
    options.skipped = [&](std::string_view name, std::string_view cause) {
      result->skipped.push_back({std::string(name), std::string(cause)});
    };
    result->index = index;
    result->found = find_duplicates(index->index(), request, options);
    return result;
  });
}

std::variant<DuplicateSearch::SharedResult, DuplicateSearch::Underway> DuplicateSearch::ask(
    const SharedIndex& index, const DuplicateRequest& request, const std::string& key,
    Clock::time_point until) {
  std::unique_lock lock(mutex_);
  while (true) {
    if (last_ && last_key_ == key && last_->index == index) return last_;
    if (pending_.valid() && pending_.wait_until(Clock::now()) == std::future_status::ready) {
      const std::shared_future<SharedResult> done = std::exchange(pending_, {});
      // Also if the index has changed meanwhile, or frequent updates would let none through.
      if (key_ == key) {
        last_ = done.get();
        last_key_ = key;
        return last_;
      }
    }
    if (!pending_.valid()) {
      key_ = key;
      start(index, request);
    }
    if (Clock::now() >= until) return progress_;
    const std::shared_future<SharedResult> running = pending_;
    lock.unlock();
    running.wait_until(until);
    lock.lock();
  }
}

DuplicateSearch::SharedResult DuplicateSearch::last() {
  const std::lock_guard lock(mutex_);
  if (!last_) throw Refusal(kConflict, "no duplicates have been asked for yet");
  return last_;
}

std::vector<fs::path> chosen_files(const DuplicateSearch::Result& result,
                                   std::span<const std::array<std::string, 2>> choices,
                                   const Options& options) {
  const ServedIndex& served = *result.index;
  const Snapshot& snapshot = served.index().snapshot();
  std::map<std::uint32_t, std::uint32_t> groups;
  for (const DuplicatePair& pair : result.found.pairs) {
    if (pair.group != 0) groups[pair.a] = groups[pair.b] = pair.group;
  }
  const duplicates::DistinctPairs distinct(snapshot);
  Duplicates chosen;
  std::set<std::uint32_t> kept, removed;
  for (const auto& [kept_id, removed_id] : choices) {
    const std::uint32_t a = served.model_with(kept_id);
    const std::uint32_t b = served.model_with(removed_id);
    const auto refuse = [&](std::string_view why) {
      throw Refusal(kConflict, fmt::format("{} cannot go in favour of {}: {}",
                                           served.index().name(b), served.index().name(a), why));
    };
    if (groups[a] == 0 || groups[a] != groups[b]) refuse("they are not in one group");
    if (distinct.contains(served.contents_of(a), served.contents_of(b)))
      refuse("they are marked as not the same");
    if (duplicates::is_in_archive(snapshot, b)) refuse("it is in an archive");
    kept.insert(a);
    if (removed.insert(b).second) chosen.pairs.push_back({.a = a, .b = b, .is_redundant = true});
    if (kept.contains(b) || removed.contains(a)) refuse("one of them is both kept and removed");
  }
  return redundant_files(served.index(), chosen, options);
}

}  // namespace shapedex::server
