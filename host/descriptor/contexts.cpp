#include "host/descriptor/contexts.h"

#include <tbb/parallel_for.h>

#include <unordered_map>

#include "host/descriptor/context_settings.h"
#include "host/descriptor/distance.h"
#include "host/io/hash.h"

namespace shapedex {
namespace {

namespace contexts = kernels::contexts;

static_assert(sizeof(contexts::Outline) == 232 && sizeof(contexts::Sample) == 6,
              "the index format depends on both");

// The weighted cost of matching two models' samples. It has no bound.
class ContextTerm final : public Term {
 public:
  explicit ContextTerm(Metric metric) : metric_(std::move(metric)) {}

  void add(const Contexts& channel) {
    channel_ = &channel;
    settings_ = channel.settings();
    settings_.matching = metric_.matching.value_or(settings_.matching);
    matcher_ = matcher_of(settings_);
    rules_ = pairing_rules_of(settings_, metric_.invariant, metric_.distinguish_mirrors);
  }

  [[nodiscard]] Costs costs() const override {
    constexpr double kSecondsPerCost = 5e-9;
    return {channel_->fields()[0].bytes,
            kSecondsPerCost * matcher_.rows_used(settings_.samples) * settings_.samples};
  }
  [[nodiscard]] bool is_symmetric() const override { return shapedex::is_symmetric(settings_); }
  [[nodiscard]] float ceiling() const override { return static_cast<float>(settings_.weight); }

  void fill(const Tile& tile, std::span<float> out) const override {
    const bool lower_half = is_symmetric() && is_same_list(tile.rows, tile.columns);
    const std::size_t width = tile.columns.size();
    std::vector<ModelPair> pairs;
    const auto finish = [&] {
      const std::vector<float> values = of_pairs(tile, pairs);
      for (std::size_t i = 0; i < pairs.size(); ++i) {
        out[pairs[i].row * width + pairs[i].column] = values[i];
        if (lower_half) out[pairs[i].column * width + pairs[i].row] = values[i];
      }
      if (lower_half) tile.matched(pairs.size());
      pairs.clear();
    };
    // In strips, so that a batch uses each model's histograms many times.
    constexpr std::size_t kStripColumns = 256;
    const std::size_t enough = batch_pairs();
    for (const Range strip : pieces({0, width}, kStripColumns)) {
      for (std::uint32_t row = 0; row < tile.rows.size(); ++row) {
        const std::size_t end = lower_half ? std::min<std::size_t>(strip.end, row + 1) : strip.end;
        for (std::uint32_t column = strip.begin; column < end; ++column) {
          pairs.push_back({row, column});
          if (pairs.size() == enough) finish();
        }
      }
    }
    finish();
  }

  [[nodiscard]] std::vector<float> of_pairs(const Tile& tile,
                                            std::span<const ModelPair> pairs) const override {
    std::vector<float> values;
    for (const Range some : pieces({0, pairs.size()}, batch_pairs())) {
      for (const float cost : match(tile, pairs.subspan(some.begin, some.size())))
        values.push_back(ceiling() * cost);
      tile.matched(some.size());
    }
    return values;
  }

 private:
  // A second's work. At about 100 bytes a pair, even the least memory has room for the most.
  [[nodiscard]] std::size_t batch_pairs() const {
    return static_cast<std::size_t>(std::min(1 / costs().pair_seconds, 0x1p14));
  }

  [[nodiscard]] std::vector<float> match(const Tile& tile,
                                         std::span<const ModelPair> wanted) const {
    std::vector<contexts::Cloud> clouds;
    const auto enter = [&](const ModelList& models, std::uint32_t model) {
      const auto view = channel_->view_of(models, model, clouds.size());
      clouds.push_back(view.cloud);
      return view;
    };
    struct Run {
      contexts::ModelView row;
      Range pairs;
    };
    std::vector<Run> runs;
    std::unordered_map<std::uint32_t, contexts::ModelView> columns;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      const auto [row, column] = wanted[i];
      if (i == 0 || row != wanted[i - 1].row) runs.push_back({enter(tile.rows, row), {i, i}});
      ++runs.back().pairs.end;
      if (!columns.contains(column)) columns.emplace(column, enter(tile.columns, column));
    }

    std::vector<contexts::Pair> pairs(wanted.size());
    tbb::parallel_for(std::size_t{0}, runs.size(), [&](std::size_t run) {
      const contexts::Pairing pairing(rules_, runs[run].row);
      tbb::parallel_for(runs[run].pairs.begin, runs[run].pairs.end, [&](std::size_t i) {
        pairs[i] = pairing.with(columns.at(wanted[i].column));
      });
    });
    return tile.backend.contexts().distances(matcher_, {clouds, pairs});
  }

  Metric metric_;
  const Contexts* channel_ = nullptr;
  ShapeContexts settings_;
  contexts::Matcher matcher_{};
  contexts::PairingRules rules_{};
};

}  // namespace

contexts::ModelView Contexts::view_of(const ModelList& models, std::size_t model,
                                      std::uint32_t number) const {
  const auto* const outline =
      reinterpret_cast<const contexts::Outline*>(models.field(field_, model).data());
  const auto* const samples = reinterpret_cast<const contexts::Sample*>(outline + 1);
  return {outline, {samples, samples + settings_.samples}, number};
}

std::vector<Field> Contexts::fields() const {
  const std::size_t even = settings_.samples + settings_.samples % 2;  // Aligns the next outline.
  return {{"contexts", sizeof(contexts::Outline) + even * sizeof(contexts::Sample)}};
}

void Contexts::encode(MeshBatch& batch, std::span<Record> records) const {
  const std::span models = batch.samples(sampling_of(settings_));
  for (std::size_t i = 0; i < models.size(); ++i) {
    records[i] += bytes_of(std::span(&models[i].outline, 1));
    records[i] += bytes_of(models[i].samples);
    records[i].append(settings_.samples % 2 * sizeof(contexts::Sample), '\0');
  }
}

void Contexts::add_to(Distance& distance) const { distance.term<ContextTerm>().add(*this); }

void Contexts::average(const Distance& /*distance*/, const ModelList& /*members*/,
                       std::span<std::string> /*fields*/,
                       const std::function<void()>& /*after_each_member*/) const {
  throw UsageError("shape contexts have no mean: choose channels to average");
}

// Matches each model with the next.
void Contexts::check_comparison(const ComparisonCheck& check) const {
  contexts::Backend& reference = check.reference.contexts();
  for (std::size_t a = 0; a < check.models.size(); ++a) {
    const std::size_t b = (a + 1) % check.models.size();
    const std::array models{view_of(check.models, a, 0), view_of(check.models, b, 1)};
    const std::array clouds{models[0].cloud, models[1].cloud};
    const contexts::Pair pair =
        contexts::Pairing(pairing_rules_of(settings_, true, false), models[0]).with(models[1]);
    const contexts::Pairs pairs{clouds, {&pair, 1}};
    for (kernels::Backend* backend : check.tuned) {
      contexts::Backend& tuned = backend->contexts();
      contexts::Matcher matcher = matcher_of(settings_);
      const auto matrices = tuned.cost_matrices(matcher.bins, pairs);
      const int excess = tuned.assign(matrices, matcher.outlier_cost)[0].total -
                         reference.assign(matrices, matcher.outlier_cost)[0].total;
      check.record(backend->name(), "assignments against the Hungarian method", 0, std::abs(excess),
                   a, b);

      // Rounding, and room for a few points on the edges of bins, each of which moves one count.
      const double limit = 2e-4 + 8.0 / settings_.samples / settings_.samples;
      for (const auto matching : {contexts::Matching::kHard, contexts::Matching::kSoft}) {
        matcher.matching = matching;
        const double error =
            tuned.distances(matcher, pairs)[0] - reference.distances(matcher, pairs)[0];
        check.record(backend->name(), "shape contexts against float64", limit, std::abs(error), a,
                     b);
      }
    }
  }
}

}  // namespace shapedex
