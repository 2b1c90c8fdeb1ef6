// A scan is looked up in stages, each dearer than the last and over fewer models: the views' codes,
// rough fits to the stored samples, quick fits to the files' triangles, and thorough ones.
#include <cstring>

#include "host/duplicates/mesh_store.h"
#include "host/runtime/workers.h"
#include "host/scans/fitter.h"
#include "host/search/model_filter.h"
#include "host/segments/page_budget.h"
#include "host/store/snapshot.h"

namespace shapedex {
namespace scans {
namespace {

// How many shapes each stage takes, unless more matches are wanted.
constexpr std::size_t kRoughlyFitted = 128;
constexpr std::size_t kSwept = 40;
constexpr std::size_t kQuicklyFitted = 14;
constexpr std::size_t kThoroughlyFitted = 6;
constexpr std::size_t kRoughCells = 16'000;

// Models with the same contents share a shape, and are fitted once.
struct Candidate {
  std::vector<std::uint32_t> models;
  float view_distance;
  std::vector<Placed> starts{};  // The cheapest first.
  std::optional<ScanFit> fit{};
  std::unique_ptr<Fitter> fitter{};  // Only while it is among the leaders.
  bool is_thorough = false, is_unreadable = false;

  [[nodiscard]] float rough_cost() const { return starts.empty() ? 1 : starts[0].cost; }
};

using Candidates = std::vector<Candidate*>;

// The first `most` by a key. Equals stay in order.
Candidates least_by(Candidates all, std::size_t most,
                    const std::function<double(const Candidate*)>& key) {
  std::ranges::stable_sort(all, {}, key);
  all.resize(std::min(most, all.size()));
  return all;
}

class ScanQuery {
 public:
  ScanQuery(const Snapshot& snapshot, const Scan& scan, Call& call)
      : snapshot_(snapshot),
        models_(snapshot.entries()),
        first_field_(snapshot.encoder->fields().size()),
        scan_(scan),
        call_(call) {}

  std::vector<ScanMatch> run(const Nearest& nearest) {
    // A radius alone asks for all within it, of which only the likeliest can be fitted.
    const std::size_t k =
        nearest.k == SIZE_MAX ? kRoughlyFitted / 4 : std::min(nearest.k, models_.size());
    const ModelFilter filter(snapshot_, nearest.filter, scan_.request().assumed_metres_per_unit);
    std::vector<Candidate> candidates =
        nearest_by_views(filter.entries(true), std::max(kRoughlyFitted, 4 * k));
    Candidates all;
    for (Candidate& candidate : candidates) all.push_back(&candidate);
    for_each(all, [&](Candidate& candidate) { fit_roughly(candidate, false); });
    // A scan lies roughly on any crowded model, so the views' distance still counts.
    fit_quickly(least_by(all, SIZE_MAX,
                         [](auto* one) { return one->rough_cost() + 0.5 * one->view_distance; }),
                std::max(k, kQuicklyFitted));
    fit_leaders();

    // A scan that is cropped, or that half sees a face, resembles none of its model's views.
    constexpr double kConvincing = 0.985;
    if (!leaders_.empty() && leaders_[0]->fit->explained < kConvincing) {
      all.resize(std::min(all.size(), kSwept));
      for_each(all, [&](Candidate& candidate) { fit_roughly(candidate, true); });
      fit_quickly(least_by(all, SIZE_MAX, &Candidate::rough_cost), kThoroughlyFitted + 2);
      fit_leaders();
    }
    finish_leaders();

    std::vector<ScanMatch> matches;
    for (const Candidate& candidate : candidates) {
      if (!candidate.fit || static_cast<float>(candidate.fit->cost) > nearest.radius) continue;
      for (const std::uint32_t model : candidate.models) matches.push_back({model, *candidate.fit});
    }
    std::ranges::sort(
        matches, {}, [](const ScanMatch& match) { return std::pair(match.fit.cost, match.model); });
    const auto is_copy = [&](const ScanMatch& a, const ScanMatch& b) {
      return nearest.fold_copies && a.fit.cost == b.fit.cost && a.fit.transform == b.fit.transform;
    };
    matches.erase(std::unique(matches.begin(), matches.end(), is_copy), matches.end());
    matches.resize(std::min(nearest.k, matches.size()));
    return matches;
  }

 private:
  void for_each(std::span<Candidate* const> some, const std::function<void(Candidate&)>& work) {
    share_out(some.size(), call_.threads(), [&](std::size_t i) {
      call_.report({"models", i, some.size()});
      work(*some[i]);
    });
  }

  template <class Set>
  void read(std::size_t field, std::size_t model, Set& set) const {
    std::memcpy(&set, models_.field(first_field_ + field, model).data(), sizeof set);
  }

  [[nodiscard]] double scale_on(std::size_t model, const ViewSet& set) const {
    if (scan_.request().unknown_scale) return 0;
    return scan_.true_scale(set.unit, pose_of(models_, model).metres_per_unit);
  }

  std::vector<Candidate> nearest_by_views(std::span<const std::uint32_t> models,
                                          std::size_t count) {
    std::vector<std::tuple<float, Slot, std::uint32_t>> order;
    for (const std::uint32_t model : models) order.emplace_back(0, models_.slots[model], model);
    std::ranges::sort(order);  // As they lie on the disk.
    const std::vector<Range> runs = pieces({0, order.size()}, 256);
    PageBudget pages(models_, sizeof(ViewSet), call_);
    share_out(runs.size(), call_.threads(), [&](std::size_t run) {
      call_.report({"models", runs[run].begin, order.size()});
      ViewSet set;
      for (std::size_t i = runs[run].begin; i < runs[run].end; ++i) {
        auto& [distance, slot, model] = order[i];
        read(0, model, set);
        distance = distance_to_views(scan_, set, scale_on(model, set));
      }
      pages.after_reading(runs[run].size(), call_);
    });
    models_.require_readable();
    // By name among equals, since slots depend on the order of indexing.
    std::ranges::sort(
        order, {}, [](const auto& one) { return std::pair(std::get<0>(one), std::get<2>(one)); });
    std::vector<Candidate> candidates;
    std::unordered_map<Slot, std::size_t> places;
    for (const auto& [distance, slot, model] : order) {
      if (!places.contains(slot) && candidates.size() < count) {
        places[slot] = candidates.size();
        candidates.push_back({{}, distance});
      }
      if (const auto place = places.find(slot); place != places.end())
        candidates[place->second].models.push_back(model);
    }
    return candidates;
  }

  [[nodiscard]] std::unique_ptr<ModelViews> views_of(std::uint32_t model) const {
    auto views = std::make_unique<ModelViews>();
    read(0, model, views->views);
    read(1, model, views->samples);
    models_.require_readable();
    return views;
  }

  void fit_roughly(Candidate& candidate, bool should_sweep) const {
    const auto views = views_of(candidate.models[0]);
    const SampleGrid grid(views->samples, kRoughCells);
    const double scale = scale_on(candidate.models[0], views->views);
    std::vector<Placed>& starts = candidate.starts;
    if (!should_sweep) {
      starts = poses_by_views(scan_, views->views, grid, scale, 8, 1);
    } else if (!starts.empty()) {
      std::ranges::copy(poses_by_sweep(scan_, grid, starts[0].pose.scale, scale == 0, 0, 4),
                        std::back_inserter(starts));
      keep_distinct(starts, 4, 0.05F);
    }
  }

  // Any file of the shape will do.
  void read_triangles(Candidate& candidate) const {
    for (const std::uint32_t model : candidate.models) {
      PreparedMesh mesh;
      try {
        mesh = duplicates::load(duplicates::source_of(snapshot_, model));
      } catch (const Error& error) {
        call_.skipped(snapshot_.listing->name(model), error.what());
        continue;
      }
      candidate.fitter = std::make_unique<Fitter>(scan_, mesh, *views_of(model));
      return;
    }
    candidate.is_unreadable = true;
  }

  // The first `count` that can be read. A group at a time, so that few meshes are held at once.
  void fit_quickly(std::span<Candidate* const> waiting, std::size_t count) {
    while (count > 0 && !waiting.empty()) {
      const std::span group = waiting.first(std::min({waiting.size(), count, kQuicklyFitted}));
      waiting = waiting.subspan(group.size());
      for_each(group, [&](Candidate& candidate) {
        if (!candidate.fitter && !candidate.is_unreadable) read_triangles(candidate);
        if (candidate.is_unreadable) return;
        candidate.fitter->fit_quickly(candidate.starts);
        candidate.fit = candidate.fitter->fit();
      });
      for (Candidate* candidate : group) {
        if (candidate->is_unreadable) continue;
        --count;
        if (std::ranges::count(leaders_, candidate) == 0) leaders_.push_back(candidate);
      }
      rank_leaders();
    }
  }

  void rank_leaders() {
    leaders_ = least_by(leaders_, SIZE_MAX, [](auto* one) { return one->fit->cost; });
    for (; leaders_.size() > kThoroughlyFitted; leaders_.pop_back()) {
      leaders_.back()->fitter.reset();
      leaders_.back()->is_thorough = false;
    }
  }

  // Those whose cost is within a margin of the least.
  void improve_leaders(double margin, const std::function<void(Candidate&)>& improve) {
    if (leaders_.empty()) return;
    const double most = leaders_[0]->fit->cost + margin;
    for_each(leaders_, [&](Candidate& leader) {
      if (leader.fit->cost > most) return;
      improve(leader);
      leader.fit = leader.fitter->fit();
    });
    rank_leaders();
  }

  void fit_leaders() {
    improve_leaders(0.8, [](Candidate& leader) {
      if (!std::exchange(leader.is_thorough, true)) leader.fitter->fit_thoroughly();
    });
  }

  // Two revisions of a part may differ at only a few of the points.
  void finish_leaders() {
    improve_leaders(0.25, [](Candidate& leader) { leader.fitter->finish(); });
  }

  const Snapshot& snapshot_;
  ModelList models_;
  std::size_t first_field_;
  const Scan& scan_;
  Call& call_;
  Candidates leaders_;  // The best fits so far, by rising cost.
};

}  // namespace
}  // namespace scans

// NOLINTNEXTLINE(modernize-pass-by-value): as Searcher takes it.
ScanSearcher::ScanSearcher(Index index, const Engine& engine)
    : index_(std::move(index)), engine_(engine) {
  if (!index_.recipe().views)
    throw UsageError("this index has no views of its models; make one with `index --views`");
}

std::vector<ScanMatch> ScanSearcher::query(const Mesh& scan, const Nearest& nearest,
                                           const ScanRequest& request,
                                           const Options& options) const {
  if (nearest.filter.size_within)
    throw UsageError("a scan does not show its model's size, so matches cannot be kept to that");
  Options own = on_this_cpu(options);
  own.engine = &engine_;
  return run_call(own, [&](Call& call) {
    const scans::Scan ready(scan.prepared(), request, call);
    return scans::ScanQuery(index_.snapshot(), ready, call).run(nearest);
  });
}

}  // namespace shapedex
