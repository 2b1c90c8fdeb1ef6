// Animals, people and plants.
#include <cmath>
#include <numbers>

#include "tools/shapes/unrelated.h"

namespace shapedex::shapes {
namespace {

using std::numbers::pi;

// Mirror images at rest, or each side posed by itself.
void on_both_sides(Builder& b, bool is_posed, const Builder::Steps& steps) {
  if (!is_posed) return b.mirrored(1, steps);
  steps();
  b.warped([](const Point& p) { return Point(p.x(), -p.y(), p.z()); }, steps);
}

void add_head(Builder& b, const Point& at, double radius, double snout) {
  b.add(Hull{at, radius * Point{snout, b.between(0.75, 1), b.between(0.9, 1.2)}, 1,
             b.between(0.4, 0.9)});
  if (b.chance(0.5)) return;
  b.mirrored(1, [&] {
    b.add(Limb{at, Point{b.between(-0.6, 0.4), b.between(0.3, 1), 1}, radius * b.size(1.3, 3.5),
               radius * b.size(0.15, 0.5), 0.4, 1});
  });
}

void quadruped(Builder& b) {
  const double girth = b.size(0.22, 0.6);
  const double width = girth * b.between(0.65, 1.15);
  const double legs = girth + b.size(0.2, 1.3);
  const double thigh = girth * b.between(0.25, 0.5);
  const double sprawl = b.chance(0.15) ? b.between(0.5, 2) : 0;
  const bool is_posed = b.chance(0.4);
  b.add(Hull{Point::Zero(), Point(1, width, girth), 1, b.between(0.25, 0.6), b.between(0.25, 0.6)});
  for (const double x : {-0.65, 0.6}) {
    on_both_sides(b, is_posed, [&] {
      b.add(Limb{Point(x, 0.6 * width, 0), Point{b.between(-0.3, 0.3), sprawl, -1}, legs, thigh,
                 b.between(0.3, 0.8), 3, 0.2, Point(0, -0.1 * sprawl, -0.4)});
    });
  }
  const Point head =
      b.add(Limb{Point(0.7, 0, 0.2 * girth), Point{1, 0, b.between(-0.2, 1.8)}, b.size(0.35, 1.4),
                 girth * b.between(0.4, 0.8), 0.6, 2, is_posed ? 0.3 : 0});
  const double snout = b.between(1.2, 2);
  add_head(b, head, b.size(0.13, 0.33), snout);
  b.add(Limb{Point(-0.85, 0, 0.3 * girth), Point{-1, 0, b.between(-1.5, 0.7)}, b.size(0.25, 2),
             girth * b.size(0.1, 0.55), 0.25, 3, is_posed ? 0.4 : 0, Point(0, 0, -0.15)});
}

void biped(Builder& b) {
  const bool is_stout = b.chance(0.25);
  const double girth = is_stout ? b.between(1.3, 2.2) : b.between(0.85, 1.25);
  const double reach = is_stout ? b.between(0.5, 0.9) : b.between(0.9, 1.1);
  const double pose = b.chance(0.5) ? b.size(0.2, 1) : 0;
  const double raised = b.between(-1.5, 0.3);
  b.placed(Point::Zero(), {pi / 2, Point::UnitY()}, [&] {
    b.add(Hull{Point::Zero(), Point(0.45, 0.2 * girth, 0.14 * girth), 0.8, 0.3, 0.25});
  });
  add_head(b, Point(0.02, 0, 0.55), girth * b.between(0.1, 0.14), 1.05);
  on_both_sides(b, pose > 0, [&] {
    b.add(Limb{Point(0, 0.17 * girth, 0.32),
               Point(0, std::cos(raised) + 0.1, std::sin(raised)) + b.offset(pose), 0.8 * reach,
               0.065 * girth, 0.6, 2, 0.1 + pose, Point{b.between(0, 0.4), 0, 0}});
    const Point ankle = b.add(
        Limb{Point(0, 0.1 * girth, -0.3), Point{pose * b.between(-0.5, 1), b.size(0.02, 0.35), -1},
             1.05 * reach, 0.105 * girth, 0.5, 2, 0.5 * pose, Point(-0.4 * pose, 0, 0)});
    b.add(Rod{ankle, ankle + Point(0.18, 0.02, -0.03), 0.05 * girth, 0.7, 5});
  });
}

void arthropod(Builder& b) {
  const double girth = b.size(0.12, 0.35);
  const double legs = b.size(0.7, 2.2);
  const double thickness = b.size(0.02, 0.07);
  const int pairs = b.count(3, 4);
  b.add(Ball{Point::Zero(), Point(0.35, girth, 0.8 * girth)});
  b.add(Ball{Point(-0.65, 0, 0), Point{b.size(0.3, 0.7), 1.3 * girth, girth * b.size(0.7, 1.4)}});
  if (b.chance(0.7)) add_head(b, Point(0.5, 0, 0.05), b.size(0.12, 0.25), 1.1);
  on_both_sides(b, b.chance(0.3), [&] {
    for (int i = 0; i < pairs; ++i) {
      const double x = 2.0 * i / (pairs - 1) - 1;
      b.add(Limb{Point(0.2 * x, 0, 0), Point{x, 1, b.between(0, 0.7)}, legs, thickness, 0.6, 3,
                 0.15, Point{0, 0, b.between(-1, -0.5)}});
    }
  });
  if (b.chance(0.65)) return;
  b.mirrored(1, [&] {
    b.add(Wing{Point(0, 0, girth), Point{b.between(-1, 0.2), b.size(0.8, 2), b.between(0, 1)},
               Point{b.size(0.2, 1), 0, 0}, b.between(0.6, 2), 0.02, 1.4});
  });
}

void bird(Builder& b) {
  const double girth = b.size(0.18, 0.55);
  b.add(Hull{Point::Zero(), Point(1, girth, girth), 1, 0.5, b.between(0.6, 1.2)});
  const bool flies = b.chance(0.6);
  const Point head = b.add(Limb{Point(0.6, 0, 0), Point{1, 0, b.between(0, flies ? 0.5 : 4)},
                                b.size(0.4, 1.3), 0.55 * girth, 0.5, 2, 0.1});
  add_head(b, head, b.size(0.13, 0.28), 1.7);
  b.add(Wing{Point(-0.7, 0, 0), Point{-b.size(0.4, 1.2), 0, b.between(-0.2, 0.3)},
             Point(0, girth, 0), b.size(0.5, 3)});
  b.mirrored(1, [&] {
    if (!flies || b.chance(0.3))
      b.add(Limb{Point(0, 0.4 * girth, 0), Point(-0.1, 0, -1), girth + b.size(0.2, 1.4), 0.05});
    if (!flies) return;
    const Point span{b.between(-0.2, 0.4), b.size(0.7, 1.5), b.between(-0.3, 0.9)};
    const Point chord{b.size(0.5, 1.1), 0, b.between(0, 0.2)};
    b.add(Wing{Point(0.15, 0, 0), span, chord, 1});
    b.add(Wing{Point(0.15, 0, 0) + span, Point{b.between(-0.7, 0), span.y(), b.between(-0.6, 0.5)},
               chord, 0.2, 0.08, 1.3});
  });
}

void fish(Builder& b) {
  const double depth = b.size(0.15, 0.6);
  const double width = b.size(0.08, 0.22);
  const Point bend = b.chance(0.5) ? b.offset(0.25) : Point(0, 0, 0);
  b.warped(
      [&](const Point& p) -> Point { return p + p.x() * p.x() * bend; },
      [&] {
        b.add(Hull{Point::Zero(), Point(1, width, depth), 1, b.between(0.45, 0.8),
                   b.between(0.8, 1.5)});
        const int axis = b.chance(0.7) ? 2 : 1;
        b.mirrored(axis, [&] {
          b.add(Wing{Point(-0.9, 0, 0), Point(-0.25, 0, 0) + b.size(0.2, 0.5) * Point::Unit(axis),
                     Point(0.3, 0, 0), 0.3});
        });
        b.add(Wing{Point::Zero(), Point{-0.3, 0, depth + b.size(0.08, 0.35)},
                   Point{b.size(0.4, 1.2), 0, 0}, b.between(0.1, 0.7), 0.04});
        b.mirrored(1, [&] {
          b.add(Wing{Point(0.35, 0, -0.3 * depth),
                     Point{-0.25, width + b.size(0.05, 0.35), b.between(-0.3, 0)}, Point(0.3, 0, 0),
                     0.3});
        });
      });
}

void tentacled(Builder& b) {
  const double body = b.size(0.2, 0.55);
  const int arms = b.count(4, 9);
  const double droop = b.between(-1.2, 0.1);
  const double wander = b.size(0.1, 0.7);
  const double thickness = b.size(0.05, 0.16);
  b.add(Ball{Point(0, 0, body / 2), body * Point{1, 1, b.size(0.5, 1.8)}});
  for (int i = 0; i < arms; ++i) {
    const double angle = 2 * pi * i / arms;
    b.add(Limb{Point::Zero(), Point(std::cos(angle), std::sin(angle), droop), b.between(1.3, 1.8),
               thickness, 0.3, 4, wander});
  }
}

void hand(Builder& b) {
  const double spread = b.between(0, 0.6);
  const double curl = b.size(0.03, 0.6);
  const double thickness = b.between(0.1, 0.15);
  b.add(Hull{Point::Zero(), Point{0.6, 0.5, b.between(0.15, 0.25)}, 0.7, 0.2, 0.35});
  b.add(Rod{Point(-0.3, 0, 0), Point{-b.size(0.6, 1.5), 0, 0}, 0.26});
  for (const double y : {-0.36, -0.12, 0.12, 0.36}) {
    b.add(Limb{Point(0.4, y, 0), Point(1, 2 * spread * y, 0), b.between(0.75, 1.05), thickness, 0.7,
               3, 0.08, Point{0, 0, -curl * b.size(0.4, 2.5)}});
  }
  b.add(Limb{Point(-0.25, 0.3, 0), Point{b.between(0.3, 1.2), 1, -curl}, 0.85, 1.3 * thickness});
}

// A bust, a mask, a fruit or a stone.
void lump(Builder& b) {
  const Point first = b.offset(3.5);
  const Point second = b.offset(6);
  const double roughness = b.size(0.01, 0.12);
  const double open = b.chance(0.3) ? b.between(0.4, 0.7) : 1;
  const Point radii{b.size(0.65, 1.1), b.size(0.65, 0.9), 1};
  Outline profile;
  for (int i = 0; i <= 10; ++i)
    profile.push_back({std::sin(pi * open * i / 10), std::cos(pi * open * i / 10)});
  b.warped(
      [&](const Point& p) -> Point {
        const Point half(p.x(), std::abs(p.y()), p.z());
        const double swell = std::sin(first.dot(half)) + std::cos(second.dot(half)) / 2;
        return (1 + roughness * swell) * p.cwiseProduct(radii);
      },
      [&] {
        b.add(Lathe{Point::Zero(), Point::UnitX(), profile});
      });
  if (b.chance(0.6))
    b.add(Rod{Point(radii.x(), 0, -0.25), Point(0.8 * radii.x(), 0, 0.3), 0.2, 0.3});
  if (open < 1 || b.chance(0.3)) return;
  b.add(Rod{Point(-0.1, 0, -0.5), Point{-0.2, 0, -b.between(1.1, 1.6)}, b.between(0.35, 0.55)});
  if (b.chance(0.5)) b.add(Hull{Point(-0.2, 0, -1.7), Point{0.7, b.size(0.7, 1.6), 0.55}, 0.6});
}

void serpent(Builder& b) {
  b.add(Limb{Point::Zero(), Point::UnitX(), b.size(2, 6), b.size(0.05, 0.25), b.between(0.2, 1),
             b.count(8, 20), b.size(0.2, 0.9)});
}

void add_branch(Builder& b, const Limb& limb, int levels, double leaf) {
  const Point end = b.add(limb);
  if (levels == 0 && leaf > 0) {
    for (int i = 0; i < 2; ++i) b.add(Wing{end, b.offset(leaf), b.offset(leaf), 0.2, 0.02, 1.6});
  }
  for (int i = levels > 0 ? b.count(2, 4) : 0; i > 0; --i) {
    add_branch(b,
               Limb{limb.from + b.between(0.6, 1) * (end - limb.from),
                    limb.direction.normalized() + b.offset(1), limb.length * b.between(0.5, 0.85),
                    0.55 * limb.radius, 0.6, 1},
               levels - 1, leaf);
  }
}

void tree(Builder& b) {
  const Limb trunk{Point::Zero(), Point::UnitZ(), 1, b.size(0.03, 0.12), 0.7, 1};
  if (b.chance(0.7)) {
    const double leaf = b.chance(0.6) ? b.size(0.15, 0.4) : 0;
    return add_branch(b, trunk, leaf > 0 ? 2 : 3, leaf);
  }
  b.add(trunk);
  const double crown = b.size(0.3, 0.8);
  const int tiers = b.count(2, 6);
  const bool is_conifer = b.chance(0.5);
  for (int i = 0; i < tiers; ++i) {
    const double up = static_cast<double>(i) / tiers;
    if (is_conifer) {
      b.add(Rod{Point(0, 0, 0.5 + 1.4 * up), Point(0, 0, 1.2 + 1.4 * up), crown * (1 - up), 0});
    } else {
      b.add(Ball{Point(0, 0, 1.2) + b.offset(0.6 * crown), Point::Constant(0.7 * crown)});
    }
  }
}

// Leaves or petals about a stem or a pot.
void plant(Builder& b) {
  const Point top =
      b.add(Limb{Point::Zero(), Point::UnitZ(), b.size(0.2, 3), b.size(0.02, 0.08), 0.7, 3, 0.15});
  if (b.chance(0.5)) {
    b.add(Rod{Point(0, 0, 0.1), Point{0, 0, -b.size(0.3, 0.9)}, b.size(0.2, 0.45),
              b.between(0.6, 1)});
  }
  const double length = b.size(0.25, 0.8);
  const double width = length * b.size(0.1, 0.7);
  const double steepest = b.between(0.3, 3);
  const double lowest = b.chance(0.5) ? 1 : 0.2;
  for (int i = b.count(5, 16); i > 0; --i) {
    const Point out(std::cos(2.4 * i), std::sin(2.4 * i), 0);
    const Point root = b.between(lowest, 1) * top;
    const Point rise = length * (out + b.between(0, steepest) * Point::UnitZ()).normalized();
    const Point chord = width * out.cross(Point::UnitZ());
    b.add(Wing{root, rise, 0.3 * chord, 3.3, 0.02});
    b.add(Wing{root + rise, rise + Point{0, 0, -length * b.between(0, 1)}, chord, 0.1, 0.02, 1.4});
  }
}

}  // namespace

std::span<const Plan> living_plans() {
  static constexpr Plan kPlans[] = {quadruped, quadruped, biped, biped,   arthropod, bird, fish,
                                    tentacled, hand,      lump,  serpent, tree,      plant};
  return kPlans;
}

}  // namespace shapedex::shapes
