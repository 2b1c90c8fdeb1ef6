#include "host/descriptor/context_settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

namespace shapedex {
namespace {

namespace contexts = kernels::contexts;
using Weights = std::optional<ShapeContexts::Weights>;

static_assert(static_cast<int>(Matching::kSoft) == static_cast<int>(contexts::Matching::kSoft) &&
              static_cast<int>(Matching::kRepresentative) ==
                  static_cast<int>(contexts::Matching::kRepresentative));

bool are_within(const Weights& weights, double least) {
  if (!weights) return true;
  const auto is_within = [&](double weight) { return weight >= least && weight <= 1000; };
  return std::ranges::all_of(*weights, is_within) && std::ranges::max(*weights) > 0;
}

std::optional<contexts::Triple> shares_of(const Weights& weights) {
  if (!weights) return std::nullopt;
  const auto [a, b, c] = *weights;
  const auto share = [sum = a + b + c](double weight) { return static_cast<float>(weight / sum); };
  return contexts::Triple{share(a), share(b), share(c)};
}

contexts::Frame frame_of(const ShapeContexts& settings) {
  return settings.frame == ContextFrame::kCentre ? contexts::Frame::kCentre
                                                 : contexts::Frame::kModel;
}

contexts::Bins bins_of(const ShapeContexts& s, contexts::Frame frame) {
  return contexts::make_bins(s.shells, s.log_base, s.reach, s.sectors[0], s.sectors[1], frame);
}

}  // namespace

std::optional<std::string> broken_limit(const ShapeContexts& s) {
  const std::tuple<const char*, double, double, double> ranges[]{
      {"samples", s.samples, 4, contexts::kMaxSamples},
      {"seed", s.seed, 0, INT32_MAX},
      {"shells", s.shells, 1, contexts::kMaxShells},
      {"log_base", s.log_base, 0.1, 10},
      {"reach", s.reach, 0.1, 16},
      {"sectors in latitude", s.sectors[0], 1, contexts::kMaxBands},
      {"sectors in longitude", s.sectors[1], 1, contexts::kMaxSectors},
      {"shells times sectors", 1.0 * s.shells * s.sectors[0] * s.sectors[1], 2, contexts::kMaxBins},
      {"the outlier cost", s.outlier_cost, 0.001, 1},
      {"softness", s.softness, 0, 1},
      {"representatives", s.representatives, 1, contexts::kMaxSamples},
      {"weight", s.weight, 1e-6, 1e6}};
  for (const auto& [name, value, least, most] : ranges) {
    if (!(value >= least && value <= most))
      return fmt::format("{} must be from {} to {}", name, least, most);
  }
  if (!are_within(s.alpha, 0.001) || !are_within(s.beta, 0.001))
    return "the weights in alpha and beta must be from 0.001 to 1000";
  if (!are_within(s.gamma, 0)) return "the weights in gamma must be from 0 to 1000, and not all 0";
  if (s.gamma && (*s.gamma)[1] > 0 && s.frame != ContextFrame::kCentre)
    return "the appearance term, gamma's second, is always 0 unless the frame is \"centre\"";
  return std::nullopt;
}

contexts::Sampling sampling_of(const ShapeContexts& settings) {
  return {static_cast<unsigned>(settings.samples), static_cast<std::uint64_t>(settings.seed),
          settings.frame != ContextFrame::kFile};
}

contexts::Matcher matcher_of(const ShapeContexts& settings) {
  return {bins_of(settings, frame_of(settings)), static_cast<contexts::Matching>(settings.matching),
          static_cast<std::int32_t>(std::lround(settings.outlier_cost * contexts::kFullCost)),
          static_cast<float>(settings.softness), static_cast<unsigned>(settings.representatives)};
}

contexts::Bins shapeme_bins_of(const ShapeContexts& settings) {
  const bool axes_are_given = settings.frame == ContextFrame::kFile;
  return bins_of(settings, axes_are_given ? contexts::Frame::kModel : contexts::Frame::kFolded);
}

contexts::PairingRules pairing_rules_of(const ShapeContexts& settings, bool invariant,
                                        bool distinguish_mirrors) {
  return {.relabel = invariant && settings.frame != ContextFrame::kFile,
          .distinguish_mirrors = distinguish_mirrors,
          .turn_rows = settings.matching == Matching::kRepresentative,
          .frame = frame_of(settings),
          .alpha = shares_of(settings.alpha),
          .beta = shares_of(settings.beta ? settings.beta : settings.alpha),
          .gamma = shares_of(settings.gamma)};
}

bool is_symmetric(const ShapeContexts& settings) {
  return settings.matching != Matching::kRepresentative &&
         (!settings.beta || settings.beta == settings.alpha);
}

}  // namespace shapedex
