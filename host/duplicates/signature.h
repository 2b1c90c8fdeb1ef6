// A few numbers for each mesh, which rule out most pairs before either file is read again.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "host/duplicates/ridge_summary.h"
#include "host/duplicates/units.h"
#include "shapedex/duplicates.h"

namespace shapedex::duplicates {

struct Signature {
  static constexpr std::size_t kLengths = 7;
  static constexpr std::size_t kMoments = 4;

  Signature() = default;
  explicit Signature(const PreparedMesh& mesh);

  /// Lengths of the convex hull over `size`, each scaled so that copies differ by about their
  /// deviation at most.
  std::array<float, kLengths> proportions{};
  /// Of the surface, without its size. Tessellation and turning change them only by rounding, so
  /// they pick an exact copy from among parts that have one outline.
  std::array<float, kMoments> moments{};
  /// As in `align::Hull`.
  std::array<double, 3> hull_centre{};
  std::array<float, 9> hull_axes{};
  std::array<float, 3> hull_widths{};
  RidgeSummary ridges;
  MeshInfo info;
  double radius = 0;  ///< The root mean square over the area, in the file's unit.
  double size = 0;    ///< The mean width, in the file's unit.
  double diameter = 0;
  std::uint64_t faces = 0;  ///< Those with area.
};

/// The least that a changed version beyond the tolerance has in common with its original.
inline constexpr double kLeastShared = 0.78;

/// Upper bounds on a pair's deviation, as shares of a's diameter.
struct Limits {
  Limits(const Signature& a, const Signature& b, const DuplicateRequest& request);

  double tolerance;
  double of_copy;    ///< For a copy. Facets that explain more are a rough level of detail.
  double of_search;  ///< For a fit worth testing: the tolerance, or what facets might explain.
};

/// Whether the two could be copies or within the tolerance, at any scale, mirrored or not. If
/// their sizes differ, only pairs within half of the tolerance are sure to pass, because far more
/// pairs merely have a shape in common.
bool may_be_copies(const Signature& a, const Signature& b, const DuplicateRequest& request);

/// Whether their hulls are as alike as those of a mesh and itself turned.
bool have_same_hull(const Signature& a, const Signature& b);

/// Whether meshing could account for the difference between their creases.
bool have_like_creases(const Signature& a, const Signature& b);
/// Whether both have creases, and those are several times too different for that.
bool have_unlike_creases(const Signature& a, const Signature& b);

/// How many of their longest ridges have one length, or 0 if chance would explain that or their
/// areas are too far apart for one to be a changed version of the other.
int common_ridges(const Signature& a, const Signature& b, const DuplicateRequest& request);

/// Whether they have as many faces, and moments that differ only by rounding.
bool may_be_same_mesh(const Signature& a, const Signature& b);

/// Whether their principal frames would match, if they are copies.
bool have_same_moments(const Signature& a, const Signature& b);

inline double unit_ratio(const Signature& a, const Signature& b, const DuplicateRequest& request) {
  return unit_ratio(a.info, b.info, request.assumed_metres_per_unit);
}

inline double inferred_unit(const Signature& a, const Signature& b,
                            const DuplicateRequest& request) {
  return inferred_unit(a.info, b.info, request.assumed_metres_per_unit);
}

bool may_be_same_size(const Signature& a, const Signature& b, const DuplicateRequest& request);

/// What a pair might turn out to be, in the order in which pairs are checked.
enum class Relation : std::uint8_t {
  kClose,     ///< Copies, or within the tolerance.
  kRevision,  ///< Neither, but with most of their surface in common.
  kOtherSize  ///< Close, but their sizes alone keep them out of one group.
};

std::optional<Relation> relation_of(const Signature& a, const Signature& b,
                                    const DuplicateRequest& request);

}  // namespace shapedex::duplicates
