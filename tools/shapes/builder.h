// Puts a mesh together from overlapping pieces of random sizes.
#pragma once

#include <Eigen/Geometry>
#include <functional>
#include <span>
#include <vector>

#include "tools/shapes/solids.h"

namespace shapedex::shapes {

using Point = Eigen::Vector3d;
using Outline = std::vector<std::array<double, 2>>;

// Each piece is an aggregate, because braces evaluate random arguments in the same order with
// every compiler.

struct Box {
  Point centre, half;
  double top = 1;  ///< The width at the top, as a share of that at the bottom.
};

struct Ball {
  Point centre, radii;
};

struct Rod {
  Point from, to;
  double radius;
  double taper = 1;
  int sides = 0;  ///< 0 is any that looks round.
};

/// A jointed tube: a leg, neck, tail or branch.
struct Limb {
  Point from, direction;
  double length, radius;
  double taper = 0.6;
  int segments = 2;
  double wander = 0.3;         ///< The greatest random turn at a joint.
  Point pull = Point::Zero();  ///< Added to the direction at each joint.
};

/// A flat blade: a wing, fin, leaf or sail.
struct Wing {
  Point root, span, chord;
  double taper = 0.5;
  double thickness = 0.08;  ///< As a share of the chord.
  double belly = 1;         ///< Widens it halfway out.
};

/// A streamlined body along x.
struct Hull {
  Point centre, half;
  double roundness = 1;  ///< Of its section: 1 is an ellipse, and 0 a rectangle.
  double nose = 0.5;     ///< 0 is blunt, 0.5 round and 1 pointed.
  double tail = 0.5;
};

/// A surface of revolution, which is closed only where its profile of radii and heights is.
struct Lathe {
  Point base, axis;
  Outline profile;
  int sides = 0;
};

/// Part of a torus, which starts at `centre + u` and passes `centre + v`.
struct Arc {
  Point centre, u, v;
  double radius;
  double turns = 1;
  double rise = 0;  ///< Along its axis, over all turns.
};

/// An outline in x and y, which must be visible from its origin, extruded along z.
struct Prism {
  Point centre;
  Outline outline;
  double half_height;
  double bore = 0;  ///< The radius of a hole through the origin.
};

class Builder {
 public:
  using Steps = std::function<void()>;

  explicit Builder(Random& random) : random_(&random) {}

  double between(double low, double high) { return random_->between(low, high); }
  /// Uniform in its logarithm.
  double size(double low, double high) { return low * std::pow(high / low, between(0, 1)); }
  int count(int least, int most) {
    return least + static_cast<int>(random_->below(most - least + 1));
  }
  bool chance(double probability) { return between(0, 1) < probability; }
  /// In a cube about the origin.
  Point offset(double reach) {
    return Point{between(-reach, reach), between(-reach, reach), between(-reach, reach)};
  }
  /// The middle of a face that is already there.
  Point on_surface();

  void add(const Box& box);
  void add(const Ball& ball);
  void add(const Rod& rod);
  /// Returns where it ends.
  Point add(const Limb& limb);
  void add(const Wing& wing);
  void add(const Hull& hull);
  void add(const Lathe& lathe);
  void add(const Arc& arc);
  void add(const Prism& prism);

  // Each of these takes the steps once, and then moves or copies what they added.
  void warped(const std::function<Point(const Point&)>& map, const Steps& steps);
  /// Turns it about the origin, and then moves it.
  void placed(const Point& at, const Eigen::AngleAxisd& turn, const Steps& steps);
  void mirrored(int axis, const Steps& steps);
  void around(int axis, int times, const Steps& steps);
  void in_a_row(const Point& step, int times, const Steps& steps);

  RawMesh finish() && { return std::move(mesh_); }

 private:
  /// Where a sweep's section lies: its point (a, b) is at `centre + a * u + b * v`.
  struct Ring {
    Point centre, u, v;
  };

  static Outline circle(int sides, double roundness = 1);
  void sweep(std::span<const Ring> rings, const Outline& section, bool is_capped);
  void tube(std::span<const Point> path, double radius, double taper, int sides);
  void repeated(const Eigen::Affine3d& step, int times, const Steps& steps);

  Random* random_;
  RawMesh mesh_;
};

}  // namespace shapedex::shapes
