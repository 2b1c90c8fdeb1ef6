#include "host/descriptor/shapemes.h"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <map>
#include <mutex>

#include "host/descriptor/context_settings.h"
#include "host/descriptor/histogram_key.h"
#include "host/descriptor/limits.h"
#include "host/io/hash.h"
#include "host/runtime/kept.h"

namespace shapedex {
namespace {

namespace contexts = kernels::contexts;

// A codebook's text has one of these characters for each bin of a shapeme.
constexpr std::string_view kLevels =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
static_assert(kLevels.size() == contexts::kTopLevel + 1);

std::string shapeme_text(const contexts::Shapeme& shapeme) {
  std::string text;
  for (const std::uint8_t level : shapeme) text += kLevels[level];
  return text;
}

// Empty if the text has any other character.
contexts::Shapeme shapeme_of(std::string_view text) {
  contexts::Shapeme shapeme;
  for (const char character : text) {
    const std::size_t level = kLevels.find(character);
    if (level == std::string_view::npos) return {};
    shapeme.push_back(level);
  }
  return shapeme;
}

contexts::Codebook codebook_of(const Channel& channel) {
  if (channel.codebook.empty()) {
    throw DataError(
        fmt::format("channel '{}' has no codebook; `shapedex calibrate` fits one", channel.name));
  }
  std::vector<contexts::Shapeme> shapemes;
  for (const std::string& text : channel.codebook) shapemes.push_back(shapeme_of(text));
  return contexts::Codebook(shapemes);
}

// Keeps the same bounded share of a collection whatever its order, and counts copies once.
class CodebookFitter final : public ChannelFitter {
 public:
  CodebookFitter(const ShapeContexts& settings, const Call& call)
      : settings_(settings), memory_(call.engine()) {
    memory_.add(2 * kMostCounts * sizeof(std::uint16_t), "fitting shapemes");
  }

  void add(MeshBatch& batch, std::size_t /*grid*/) override {
    for (const contexts::Model& model : batch.samples(sampling_of(settings_))) {
      const std::lock_guard lock(mutex_);
      clouds_.emplace(short_hash(bytes_of(model.samples)), model.samples);
      if (clouds_.size() > kMostModels) clouds_.erase(std::prev(clouds_.end()));
    }
  }

  void fit(Channel& channel, kernels::Backend& backend) const override {
    const contexts::Bins bins = shapeme_bins_of(settings_);
    const std::size_t samples = settings_.samples;
    const std::size_t each = std::min(kMostCounts / bins.count() / clouds_.size(), samples);
    contexts::Histograms chosen;
    chosen.reserve(clouds_.size() * each * bins.count());
    for (const auto& [hash, cloud] : clouds_) {
      const std::array one{contexts::Cloud(cloud)};
      const contexts::Histograms all = backend.contexts().histograms(bins, one).front();
      for (std::size_t i = 0; i < each; ++i) {
        // Not the first few, which are a model's tips.
        const auto first = all.begin() + (2 * i + 1) * samples / (2 * each) * bins.count();
        chosen.insert(chosen.end(), first, first + bins.count());
      }
    }
    channel.codebook.clear();
    for (const auto& shapeme :
         contexts::fit_shapemes(chosen, bins.count(), channel.shapemes, settings_.seed))
      channel.codebook.push_back(shapeme_text(shapeme));
  }

 private:
  static constexpr std::size_t kMostModels = 1024;
  // Of all contexts together. At 288 bins, that is over a hundred for each of 256 shapemes.
  static constexpr std::size_t kMostCounts = std::size_t{1} << 23;

  ShapeContexts settings_;
  Reservation memory_;
  std::mutex mutex_;
  std::map<std::uint64_t, std::vector<contexts::Sample>> clouds_;  // By hash.
};

}  // namespace

void Shapemes::check(const Recipe& recipe, const Channel& channel) {
  if (std::ranges::count_if(recipe.channels, &Channel::shapemes) > 1)
    throw DataError("a recipe has at most one channel of shapemes");
  require(recipe.contexts.has_value(), channel, "shapemes need a [contexts] table");
  require(channel.axes.empty() && channel.surface == SurfaceKind::kTriangles, channel,
          "shapemes take no axes and no surface");
  require(within(channel.shapemes, 2, 1024), channel, "shapemes must be from 2 to 1024");
  const std::size_t bins = shapeme_bins_of(*recipe.contexts).count();
  require(channel.shapemes * bins <= kMaxRecipeBytes / 2, channel,
          fmt::format("shapemes times the contexts' bins is over {}", kMaxRecipeBytes / 2));
  const auto fits = [&](const std::string& text) { return shapeme_of(text).size() == bins; };
  require(channel.codebook.empty() || (std::ssize(channel.codebook) == channel.shapemes &&
                                       std::ranges::all_of(channel.codebook, fits)),
          channel,
          fmt::format("its codebook is not {} shapemes of {} bins; remove it, and `shapedex "
                      "calibrate` fits one",
                      channel.shapemes, bins));
}

std::unique_ptr<ChannelFitter> Shapemes::fitter(const Recipe& recipe, const Channel& /*channel*/,
                                                Call& call) {
  return std::make_unique<CodebookFitter>(*recipe.contexts, call);
}

// A point on the edge of a bin can send its context, a hundredth of the whole, to another shapeme.
Shapemes::Shapemes(const Recipe& recipe, const Channel& channel, ChannelPlace place)
    : Histogram(channel, kernels::Symmetry::identity(channel.shapemes), 0.1, place),
      sampling_(sampling_of(*recipe.contexts)),
      bins_(shapeme_bins_of(*recipe.contexts)),
      codebook_(codebook_of(channel)) {}

std::vector<std::vector<double>> Shapemes::sums(MeshBatch& batch) const {
  // Their histograms then take 2 MB as usual, and 64 MB at the limits.
  constexpr std::size_t kModelsAtOnce = 32;
  std::vector<contexts::Cloud> clouds;
  for (const contexts::Model& model : batch.samples(sampling_)) clouds.emplace_back(model.samples);
  std::vector<std::vector<double>> counts(clouds.size());
  for (const Range some : pieces({0, clouds.size()}, kModelsAtOnce)) {
    const auto histograms = batch.backend().contexts().histograms(
        bins_, std::span(clouds).subspan(some.begin, some.size()));
    tbb::parallel_for(std::size_t{0}, some.size(), [&](std::size_t i) {
      counts[some.begin + i] = codebook_.histogram(histograms[i]);
    });
  }
  return counts;
}

std::unique_ptr<KeyPart> Shapemes::key() const { return std::make_unique<HistogramKey>(*this); }

}  // namespace shapedex
