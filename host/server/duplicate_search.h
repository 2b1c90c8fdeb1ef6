// Finding duplicates may take longer than a request, so it runs by itself, one search at a time.
#pragma once

#include <variant>

#include "host/server/served_index.h"
#include "shapedex/duplicates.h"

namespace shapedex::server {

class DuplicateSearch {
 public:
  struct Result {
    SharedIndex index;
    Duplicates found;
    std::vector<SkippedFile> skipped{};
  };
  struct Underway {
    std::string unit;
    std::uint64_t done = 0, total = 0;
  };
  using SharedResult = std::shared_ptr<const Result>;

  explicit DuplicateSearch(Engine engine) : engine_(std::move(engine)) {}
  ~DuplicateSearch();

  /// Starts a search, unless one is under way or the last one still holds, and waits until `until`.
  /// `key` stands for all that decides the result, besides the index. Throws what the search threw.
  std::variant<SharedResult, Underway> ask(const SharedIndex& index,
                                           const DuplicateRequest& request, const std::string& key,
                                           Clock::time_point until);
  /// The last result that `ask` gave. Throws a Refusal if there is none.
  SharedResult last();

 private:
  void start(const SharedIndex& index, const DuplicateRequest& request);

  Engine engine_;
  std::mutex mutex_;
  std::string key_;
  Underway progress_;
  std::shared_future<SharedResult> pending_;  // Until it has been handed out.
  SharedResult last_;
  std::string last_key_;
  std::atomic<bool> is_stopping_ = false;
};

/// The paths of the files to remove, of pairs of ids to keep and to remove. A pair is left out if
/// either file has changed. Throws a Refusal unless each pair is within one of the groups.
std::vector<std::filesystem::path> chosen_files(const DuplicateSearch::Result& result,
                                                std::span<const std::array<std::string, 2>> choices,
                                                const Options& options);

}  // namespace shapedex::server
