// Iterated closest points (Besl and McKay 1992) with point-to-plane steps (Chen and Medioni 1992),
// for a similarity or an affine map. Distances count both ways, so that the source gains nothing by
// shrinking.
#pragma once

#include <vector>

#include "host/align/surface.h"

namespace shapedex::align {

/// A point of one surface, whose distance to the other one counts.
struct Probe {
  Vector point;
  bool on_source;
  std::uint32_t hint = 0;  ///< The other surface's face that was nearest last time.
  double allowance = 0;    ///< Of its own surface there, in that one's coordinates.
};

/// Both surfaces' samples by area and of detail, so many of each, with their allowances.
std::vector<Probe> probes_of(const Surface& target, const Surface& source, std::size_t by_area,
                             std::size_t details);

/// The gap that is allowed everywhere, in the target's coordinates.
inline double rounding_between(const Surface& target, const Surface& source,
                               const Similarity& transform) {
  return target.least_allowance() + transform.scale * source.least_allowance();
}

/// Two surfaces, with a transform that takes the source onto the target.
class Overlay {
 public:
  /// A probe and the nearest point of the other surface, in the target's coordinates.
  struct Contact {
    Vector on_target, on_source;
    double distance;
  };

  Overlay(const Surface& target, const Surface& source, const Similarity& transform)
      : target_(target), source_(source), forward_(transform), back_(transform.inverse()) {}

  /// Updates the probe's hint. `enough` and `reach` are as in `Surface::nearest`.
  Contact contact(Probe& probe, double enough = 0, double reach = kAnyReach) const;
  [[nodiscard]] double own_allowance(const Probe& probe) const {
    return probe.allowance * (probe.on_source ? forward_.scale : 1);
  }
  /// The distance that meshing and rounding explain at a contact.
  [[nodiscard]] double allowance(const Probe& probe, const Contact& contact) const;
  /// The direction in which the contact's distance changes fastest.
  [[nodiscard]] Vector normal(const Probe& probe, const Contact& contact) const;

 private:
  const Surface& target_;
  const Surface& source_;
  Similarity forward_, back_;
};

struct Refined {
  Similarity transform;
  double rms;  ///< Of the probes' distances.
};

/// Descends from `start` to a local minimum of the probes' squared distances. It keeps the start's
/// handedness, and leaves alone any motion that the surfaces do not resist, such as a washer's
/// turn. It gives up once the rms is plainly going to stay above `wanted`.
Refined refine(const Surface& target, const Surface& source, const Similarity& start,
               std::span<Probe> probes, bool keep_scale, double wanted = kAnyReach);

/// Fits what the surfaces have in common. It weighs each probe by its allowance, and drops, step by
/// step, those that stay beyond it. At first it heeds distances up to about `reach`.
Similarity refine_robustly(const Surface& target, const Surface& source, const Similarity& start,
                           std::span<Probe> probes, bool keep_scale, double reach);

/// How far apart two surfaces stay when the source may also be stretched and sheared, starting from
/// `start`: the distance that two thirds of their area is within, over the target's radius. So
/// noise and decimation raise it a little, and a missing piece not at all.
double affine_misfit(const Surface& target, const Surface& source, const Similarity& start);

}  // namespace shapedex::align
