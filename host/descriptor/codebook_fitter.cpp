#include "host/descriptor/codebook_fitter.h"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "host/descriptor/context_encoder.h"
#include "host/descriptor/context_settings.h"
#include "host/io/hash.h"
#include "host/segments/page_budget.h"

namespace shapedex {
namespace {

namespace contexts = kernels::contexts;

constexpr std::size_t kMostModels = 1024;
// Of all contexts together. At 288 bins, that is over a hundred for each of 256 shapemes.
constexpr std::size_t kMostCounts = std::size_t{1} << 23;

}  // namespace

CodebookFitter::CodebookFitter(const Recipe& recipe, const Call& call) {
  const auto has_shapemes = [](const Channel& channel) { return channel.shapemes > 0; };
  if (std::ranges::none_of(recipe.channels, has_shapemes)) return;
  settings_ = recipe.contexts;
  require_memory(2 * kMostCounts * sizeof(std::uint16_t), "fitting shapemes", call);
}

void CodebookFitter::add(std::span<const kernels::MeshView> meshes) {
  if (!settings_) return;
  tbb::parallel_for(std::size_t{0}, meshes.size(), [&](std::size_t i) {
    const auto samples = contexts::describe(meshes[i], sampling_of(*settings_)).samples;
    const std::lock_guard lock(mutex_);
    clouds_.emplace(short_hash(bytes_of(samples)), samples);
    if (clouds_.size() > kMostModels) clouds_.erase(std::prev(clouds_.end()));
  });
}

void CodebookFitter::fit(Recipe& recipe, contexts::Backend& backend) const {
  if (!settings_) return;
  const contexts::Bins bins = shapeme_bins_of(*settings_);
  const std::size_t samples = settings_->samples;
  const std::size_t each = std::min(kMostCounts / bins.count() / clouds_.size(), samples);
  contexts::Histograms chosen;
  chosen.reserve(clouds_.size() * each * bins.count());
  for (const auto& [hash, cloud] : clouds_) {
    const std::array one{contexts::Cloud(cloud)};
    const contexts::Histograms all = backend.histograms(bins, one).front();
    for (std::size_t i = 0; i < each; ++i) {
      // Not the first few, which are a model's tips.
      const auto first = all.begin() + (2 * i + 1) * samples / (2 * each) * bins.count();
      chosen.insert(chosen.end(), first, first + bins.count());
    }
  }
  for (Channel& channel : recipe.channels) {
    if (channel.shapemes == 0) continue;
    channel.codebook.clear();
    for (const auto& shapeme :
         contexts::fit_shapemes(chosen, bins.count(), channel.shapemes, settings_->seed))
      channel.codebook.push_back(text_of(shapeme));
  }
}

}  // namespace shapedex
