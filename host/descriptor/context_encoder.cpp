#include "host/descriptor/context_encoder.h"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include "host/descriptor/context_settings.h"
#include "host/io/hash.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

namespace contexts = kernels::contexts;

static_assert(sizeof(contexts::Outline) == 232 && sizeof(contexts::Sample) == 6,
              "the index format depends on both");

constexpr std::string_view kLevels =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
static_assert(kLevels.size() == contexts::kTopLevel + 1);

// Their histograms then take 2 MB as usual, and 64 MB at the limits.
constexpr std::size_t kModelsAtOnce = 32;

}  // namespace

std::string text_of(const contexts::Shapeme& shapeme) {
  std::string text;
  for (const std::uint8_t level : shapeme) text += kLevels[level];
  return text;
}

contexts::Shapeme shapeme_of(std::string_view text) {
  contexts::Shapeme shapeme;
  for (const char character : text) {
    const std::size_t level = kLevels.find(character);
    if (level == std::string_view::npos) return {};
    shapeme.push_back(level);
  }
  return shapeme;
}

ContextEncoder::ContextEncoder(const Recipe& recipe)
    : sampling_(sampling_of(*recipe.contexts)), shapeme_bins_(shapeme_bins_of(*recipe.contexts)) {
  for (const Channel& channel : recipe.channels) {
    if (channel.shapemes == 0) continue;
    if (channel.codebook.empty()) {
      throw DataError(
          fmt::format("channel '{}' has no codebook; `shapedex calibrate` fits one", channel.name));
    }
    std::vector<contexts::Shapeme> shapemes;
    for (const std::string& text : channel.codebook) shapemes.push_back(shapeme_of(text));
    codebook_.emplace(shapemes);
  }
}

std::size_t ContextEncoder::field_bytes() const {
  const std::size_t even = sampling_.samples + sampling_.samples % 2;  // Aligns the next outline.
  return sizeof(contexts::Outline) + even * sizeof(contexts::Sample);
}

contexts::ModelView ContextEncoder::view_of(std::string_view field, std::uint32_t number) const {
  const auto* const outline = reinterpret_cast<const contexts::Outline*>(field.data());
  return {
      outline, {reinterpret_cast<const contexts::Sample*>(outline + 1), sampling_.samples}, number};
}

std::vector<ContextEncoder::Encoded> ContextEncoder::encode(
    contexts::Backend& backend, std::span<const kernels::MeshView> meshes) const {
  std::vector<Encoded> result(meshes.size());
  std::vector<contexts::Cloud> clouds(meshes.size());
  tbb::parallel_for(std::size_t{0}, meshes.size(), [&](std::size_t i) {
    const contexts::Model model = contexts::describe(meshes[i], sampling_);
    std::string& field = result[i].field;
    field += bytes_of(std::span(&model.outline, 1));
    field += bytes_of(model.samples);
    field.resize(field_bytes());
    clouds[i] = view_of(field, 0).cloud;
  });
  for (std::size_t first = 0; first < clouds.size() && codebook_; first += kModelsAtOnce) {
    const auto histograms = backend.histograms(
        shapeme_bins_,
        std::span(clouds).subspan(first, std::min(kModelsAtOnce, clouds.size() - first)));
    tbb::parallel_for(std::size_t{0}, histograms.size(), [&](std::size_t i) {
      result[first + i].shapemes = codebook_->histogram(histograms[i]);
    });
  }
  return result;
}

}  // namespace shapedex
