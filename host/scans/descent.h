// Iterated closest points from a scan to a model, with robust point-to-plane steps. Unlike that of
// align/icp.h it measures one way only, since a scan lacks most of the model. Distances are in the
// scan's radii, so a scan of unknown scale gains nothing by shrinking.
#pragma once

#include <span>
#include <vector>

#include "host/scans/points.h"
#include "host/scans/scan.h"

namespace shapedex::scans {

/// A Pose, for the inner loops.
struct Motion {
  explicit Motion(const Pose& pose)
      : turn(pose.rotation.cast<float>()),
        shift(pose.translation.cast<float>()),
        scale(static_cast<float>(pose.scale)) {}

  [[nodiscard, gnu::always_inline]] Sample operator()(const Sample& sample) const {
    // Eigen would not inline its own product.
    const auto turned = [this](const Vector3f& v) -> Vector3f {
      return turn.col(0) * v.x() + turn.col(1) * v.y() + turn.col(2) * v.z();
    };
    return {scale * turned(sample.place) + shift, turned(sample.normal)};
  }

  Matrix3f turn;
  Vector3f shift;
  float scale;
};

/// Of a moved sample with the model, in the model's coordinates.
struct Contact {
  Vector3f direction;  ///< In which the distance grows fastest.
  float distance;
  float agreement;  ///< Of the two normals, from 0 to 1.
};

struct Placed {
  Pose pose;
  float cost;
};

struct Descent {
  bool may_rescale;
  /// The distance at which a contact has half its weight shrinks from the first to the last.
  float first_reach, last_reach;
  int steps;
};

/// Takes one step from the contacts of these samples, and returns about how far it moved them.
float step_by(std::span<const Sample> samples, std::span<const Contact> contacts, float reach,
              bool may_rescale, Pose& pose);

/// `contact_of(moved sample, its number)` gives a Contact.
template <class ContactOf>
Pose descend(std::span<const Sample> samples, Pose pose, const Descent& descent,
             const ContactOf& contact_of) {
  std::vector<Contact> contacts(samples.size());
  float reach = descent.first_reach;
  for (int step = 0; step < descent.steps; ++step) {
    const Motion motion(pose);
    for (std::size_t i = 0; i < samples.size(); ++i)
      contacts[i] = contact_of(motion(samples[i]), i);
    const float moved = step_by(samples, contacts, reach, descent.may_rescale, pose);
    if (reach == descent.last_reach && moved < 0.03F * reach) break;
    reach = std::max(descent.last_reach, std::min(0.7F * reach, std::max(0.35F * reach, moved)));
  }
  return pose;
}

/// The cheapest `most`, leaving out each that puts the scan within `apart` of a cheaper one.
void keep_distinct(std::vector<Placed>& poses, std::size_t most, float apart);

}  // namespace shapedex::scans
