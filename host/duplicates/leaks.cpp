#include "shapedex/leaks.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "host/align/align.h"
#include "host/align/icp.h"
#include "host/align/interrupt.h"
#include "host/duplicates/mesh_store.h"
#include "host/duplicates/pairs.h"
#include "host/io/csv.h"
#include "host/io/output_folder.h"
#include "host/runtime/call.h"
#include "host/runtime/workers.h"
#include "host/search/file_neighbors.h"

namespace shapedex {
namespace {

using duplicates::Shape;

constexpr const char* kFolderKind = "a leak check";
// Ratios of the nearest distance to the next. Below the first a model is a suspect by that alone,
// and between the two its surface decides.
constexpr double kSureRatio = 0.3;
constexpr double kMostRatio = 0.7;
// Of the misfit times the squared ratio, so that the nearer the model, the more noise is allowed.
constexpr double kMostMisfit = 0.004;

struct NearMatch {
  Suspect suspect;
  std::uint32_t next;  // The training model at the next distance.
  bool is_cleared = false;

  [[nodiscard]] double ratio() const { return suspect.distance / suspect.next_distance; }
};

// Copies of the nearest model are as near, and say nothing about what is usual.
std::optional<NearMatch> near_match_of(std::uint32_t test, std::span<const Neighbor> nearest) {
  const auto next = std::ranges::find_if(nearest, [&](const Neighbor& other) {
    return other.distance > 1.01 * nearest[0].distance + 1e-3;
  });
  if (next == nearest.end()) return std::nullopt;
  const NearMatch match{{test, nearest[0].model, nearest[0].distance, next->distance}, next->model};
  return match.ratio() <= kMostRatio ? std::optional(match) : std::nullopt;
}

double misfit_between(const align::Surface& train, const align::Surface& test) {
  const align::Request request{
      .good_enough = 0.05 * train.rms_radius(), .checked = 16, .samples = 64};
  return affine_misfit(train, test, align::align(train, test, request).value().transform);
}

// Keeps those whose surfaces agree. One whose file is unreadable cannot be cleared, and stays too.
void confirm(std::vector<NearMatch>& matches, const Index& test, const Index& train, Call& call) {
  std::map<std::pair<const Snapshot*, std::uint32_t>, Shape> shapes;
  std::vector<const Shape*> wanted;
  const auto shape_of = [&](const Index& index, std::uint32_t model) {
    const Snapshot* snapshot = &index.snapshot();
    const auto [entry, is_new] = shapes.try_emplace(
        {snapshot, model}, Shape{snapshot, {model}, snapshot->listing->contents()[model], {}});
    if (is_new) wanted.push_back(&entry->second);
    return &entry->second;
  };
  std::vector<std::array<const Shape*, 3>> triples;
  for (const auto& [suspect, next, is_cleared] : matches) {
    triples.push_back(
        {shape_of(test, suspect.test), shape_of(train, suspect.train), shape_of(train, next)});
  }
  const duplicates::MeshStore store(wanted, call);
  share_out(matches.size(), call.threads(), [&](std::size_t i) {
    const align::Interruptible scope([&] { call.report({"suspects", i, matches.size()}); });
    const auto surface = [&](int which) {
      return align::Surface(load(store.source_of(*triples[i][which])));
    };
    const double ratio = matches[i].ratio();
    if (ratio <= kSureRatio) return;
    try {
      const align::Surface own = surface(0);
      const double misfit = misfit_between(surface(1), own);
      // In a family of parts that differ only in their proportions, any two fit.
      matches[i].is_cleared = misfit * ratio * ratio > kMostMisfit ||
                              2 * misfit + 1e-3 > misfit_between(surface(2), own);
    } catch (const DataError&) {
    } catch (const FileError&) {
    }
  });
  std::erase_if(matches, [](const NearMatch& match) { return match.is_cleared; });
}

}  // namespace

std::string Leaks::summary(std::size_t test_models) const {
  std::string text =
      duplicates::copies_in_words(copies.size(), changed.size(), test_models, "test models");
  text += fmt::format("; suspects: {}; clean: {}", suspects.size(), clean.size());
  const std::size_t unjudged =
      test_models - copies.size() - changed.size() - suspects.size() - clean.size();
  return unjudged > 0 ? fmt::format("{}; not judged: {}", text, unjudged) : text;
}

Leaks find_leaks(const Index& test, const Duplicates& found, const Options& options) {
  if (!found.against) throw UsageError("a leak check needs a training set to compare against");
  const Index& train = *found.against;
  enum Verdict : char { kClean, kUnjudged, kSuspect, kChanged, kCopy };
  std::vector<Verdict> verdicts(test.size(), kClean);
  for (const std::uint32_t model : found.unjudged) verdicts.at(model) = kUnjudged;
  for (const DuplicatePair& pair : found.pairs) {
    verdicts.at(pair.a) =
        std::max(verdicts.at(pair.a), pair.kind == CopyKind::kChanged ? kChanged : kCopy);
  }
  // A file that both sets hold is in no pair.
  const auto in_train = train.snapshot().listing->contents();
  std::vector<ContentHash> known(in_train.begin(), in_train.end());
  std::ranges::sort(known);
  for (std::uint32_t model = 0; model < test.size(); ++model) {
    if (std::ranges::binary_search(known, test.snapshot().listing->contents()[model]))
      verdicts[model] = kCopy;
  }

  std::vector<NearMatch> matches;
  const auto keep = [&](std::size_t model, std::span<const Neighbor> nearest) {
    if (verdicts[model] != kClean) return;
    if (const std::optional<NearMatch> match = near_match_of(model, nearest))
      matches.push_back(*match);
  };
  nearest_files(test, train, 16, keep, options);
  run_call(on_cpu(options), [&](Call& call) { confirm(matches, test, train, call); });

  Leaks leaks;
  for (const NearMatch& match : matches) {
    verdicts[match.suspect.test] = kSuspect;
    leaks.suspects.push_back(match.suspect);
  }
  for (std::uint32_t model = 0; model < test.size(); ++model) {
    if (verdicts[model] == kClean) leaks.clean.push_back(model);
    if (verdicts[model] == kChanged) leaks.changed.push_back(model);
    if (verdicts[model] == kCopy) leaks.copies.push_back(model);
  }
  return leaks;
}

void check_leaks_destination(const fs::path& folder) {
  with_library_errors([&] { OutputFolder::check(folder, kFolderKind); });
}

void write_leaks(const Index& test, const Index& train, const Leaks& leaks,
                 const fs::path& folder) {
  std::string clean;
  for (const std::uint32_t model : leaks.clean) clean.append(test.name(model)) += '\n';
  std::string suspects = "test,train,distance,next_distance\n";
  for (const auto& [own, other, distance, next] : leaks.suspects) {
    suspects += fmt::format("{},{},{},{}\n", csv_field(test.name(own)),
                            csv_field(train.name(other)), distance, next);
  }
  with_library_errors([&] {
    OutputFolder output(folder, kFolderKind);
    output.write("clean.txt", clean);
    output.write("suspects.csv", suspects);
    output.commit();
  });
}

}  // namespace shapedex
