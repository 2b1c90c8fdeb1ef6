// The settings of 3D shape contexts (Körtgen et al. 2003).
#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace shapedex {

/// Among the names of channels, these stand for the cost of shape contexts, and in a shortlist for
/// that of representative ones.
inline constexpr std::string_view kContextsName = "contexts";
inline constexpr std::string_view kRepresentativesName = "representatives";

/// The axes of each sample's histogram.
enum class ContextFrame {
  kPrincipal,  ///< The model's principal axes.
  kFile,       ///< The file's axes, for collections that are aligned already.
  kCentre      ///< Facing the model's centre.
};

enum class Matching {
  kHard,           ///< One to one.
  kSoft,           ///< Each sample with a few of its best matches, both ways.
  kRepresentative  ///< A few of the first model's samples, each with its best match.
};

/// The defaults are those of the preset "shape-context".
struct ShapeContexts {
  using Weights = std::array<double, 3>;

  int samples = 100;
  int seed = 1;

  int shells = 4;
  double log_base = 2;  ///< Each shell is this many times as thick as the last; 1 makes them equal.
  double reach = 3;     ///< Where the last shell would end, in mean radii. It takes all beyond too.
  std::array<int, 2> sectors{6, 12};  ///< In latitude and in longitude.
  ContextFrame frame = ContextFrame::kPrincipal;

  /// Of the first and the second model's axes. Each triple is scaled to sum 1. By default alpha is
  /// derived from the model's axes, and beta is as alpha.
  std::optional<Weights> alpha, beta;
  /// Of the shape, appearance and position terms. If emptied, it is derived from the axes.
  std::optional<Weights> gamma = Weights{1, 0, 0};

  Matching matching = Matching::kHard;
  double outlier_cost = 0.6;  ///< In hard matching, a dearer sample gets a dummy. 1 allows none.
  double softness = 0.25;     ///< In soft matching, the share of the paper's threshold.
  int representatives = 12;

  /// In an index, the distance is this times the cost, plus the channels' if `with_channels`.
  double weight = 1;
  bool with_channels = false;

  bool operator==(const ShapeContexts&) const = default;
};

}  // namespace shapedex
