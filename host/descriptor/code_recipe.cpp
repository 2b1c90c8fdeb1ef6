// A code's part of a recipe: its limits, and fitting and reading its projection.
#include <fmt/core.h>

#include <stdexcept>

#include "host/descriptor/code.h"
#include "host/descriptor/density.h"
#include "host/descriptor/features.h"
#include "host/descriptor/limits.h"
#include "host/descriptor/scott.h"
#include "host/io/base64.h"
#include "host/io/hash.h"
#include "host/runtime/kept.h"
#include "kernels/code/fit.h"

namespace shapedex {
namespace {

kernels::Symmetry symmetry_of(const kernels::Grid& grid) {
  return kernels::grid_symmetry(grid, kernels::kTransformCount);
}

// Returns `make()`, for which the kernels check the limits.
template <class Make>
auto about_channel(const Channel& channel, std::string_view advice, const Make& make) {
  try {
    return make();
  } catch (const std::invalid_argument& fault) {
    throw DataError(fmt::format("channel '{}': {}{}", channel.name, fault.what(), advice));
  }
}

kernels::code::Basis basis_of(const Channel& channel, const kernels::Symmetry& symmetry) {
  if (channel.projection.empty()) {
    throw DataError(
        fmt::format("channel '{}' has no projection; `shapedex calibrate` fits one", channel.name));
  }
  return about_channel(channel, "; remove its projection, and `shapedex calibrate` fits one", [&] {
    std::string text;
    for (const std::string& line : channel.projection) text += line;
    const std::optional<std::string> bytes = from_base64(text);
    if (!bytes) throw std::invalid_argument("its projection is not Base64");
    kernels::code::Basis basis = kernels::code::unpack(
        symmetry, {reinterpret_cast<const std::uint8_t*>(bytes->data()), bytes->size()});
    if (3 * basis.sizes.all_triples() + basis.sizes.invariants >
        std::max<std::size_t>(channel.values, 3))
      throw std::invalid_argument("its projection gives more values than it asks for");
    return basis;
  });
}

CodeRecord record_of(const Recipe& recipe, const Channel& first, ChannelPlace place) {
  std::vector<kernels::Grid> grids;
  std::vector<kernels::Symmetry> symmetries;
  std::vector<kernels::code::Basis> bases;
  std::vector<kernels::code::Sizes> sizes;
  std::vector<double> weights;
  for (const Channel& channel : recipe.channels) {
    if (channel.values == 0) continue;
    symmetries.push_back(symmetry_of(grids.emplace_back(Density::grid_of(channel))));
    sizes.push_back(bases.emplace_back(basis_of(channel, symmetries.back())).sizes);
    weights.push_back(channel.weight);
  }
  return about_channel(first, "", [&] {
    kernels::code::Layout layout(sizes);
    const float step = kernels::code::set_lengths(bases, weights);
    for (std::size_t c = 0; c < grids.size(); ++c)
      grids[c].set_projection(
          std::make_shared<kernels::code::Projection>(symmetries[c], std::move(bases[c])));
    return CodeRecord{std::move(grids), std::move(layout), step, place.first_field,
                      place.first_byte};
  });
}

class ProjectionFitter final : public ChannelFitter {
 public:
  ProjectionFitter(const Channel& channel, const Call& call)
      : grid_(Density::grid_of(channel)), memory_(call.engine()) {
    memory_.add(kernels::code::Fitter::bytes(symmetry_of(grid_)), "fitting a projection");
    about_channel(channel, "", [&] { fitter_.emplace(symmetry_of(grid_)); });
  }

  [[nodiscard]] const kernels::Grid* grid() const override { return &grid_; }

  void add(MeshBatch& batch, std::size_t grid) override {
    for (std::size_t i = 0; i < batch.size(); ++i) fitter_->add(batch.description(i).sums[grid]);
  }

  void fit(Channel& channel, kernels::Backend& /*backend*/) const override {
    constexpr std::size_t kLine = 92;
    const std::string text = base64(bytes_of(fitter_->fit(channel.values)));
    channel.projection.clear();
    for (std::size_t first = 0; first < text.size(); first += kLine)
      channel.projection.push_back(text.substr(first, kLine));
  }

 private:
  kernels::Grid grid_;
  Reservation memory_;
  std::optional<kernels::code::Fitter> fitter_;
};

}  // namespace

void Code::check(const Recipe& recipe, const Channel& channel) {
  require(within(channel.values, 1, 1024), channel, "values must be from 1 to 1024");
  require(channel.shapemes == 0 && channel.codebook.empty(), channel, "a code takes no shapemes");
  require(!is_per_mesh(channel), channel, "a code needs one bandwidth for all meshes");
  require(!channel.square_root, channel, "a code always takes square roots; leave that key out");
  const auto is_on_other_surface = [&](const Channel& other) {
    return other.values != 0 && other.surface != channel.surface;
  };
  require(std::ranges::none_of(recipe.channels, is_on_other_surface), channel,
          "the codes of a recipe must be of one surface");
  Density::check(recipe, channel);
  // The projection has a byte for each value and each bin that no transform repeats.
  require(channel.values * channel.bins() <= 8 * kMaxRecipeBytes, channel,
          fmt::format("values times bins is over {}", 8 * kMaxRecipeBytes));
}

std::unique_ptr<ChannelFitter> Code::fitter(const Recipe& /*recipe*/, const Channel& channel,
                                            Call& call) {
  const auto is_given = [](const Axis& axis) {
    return !axis.bandwidth.empty() &&
           (axis.range || traits(axis).kind == FeatureTraits::kDirection);
  };
  require(
      std::ranges::all_of(channel.axes, is_given), channel,
      "a code needs its ranges and bandwidths; to fit those, calibrate it without `values` first");
  return std::make_unique<ProjectionFitter>(channel, call);
}

Code::Code(const Recipe& recipe, const Channel& channel, ChannelPlace place)
    : grid_number_(place.grid) {
  for (const auto& earlier : place.earlier) {
    const auto* const other = dynamic_cast<const Code*>(earlier.get());
    if (other == nullptr) continue;
    record_ = other->record_;
    ++number_;
  }
  if (!record_) record_ = std::make_shared<CodeRecord>(record_of(recipe, channel, place));
}

}  // namespace shapedex
