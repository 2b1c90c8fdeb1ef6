// Things that fly, roll or float.
#include "tools/shapes/unrelated.h"

namespace shapedex::shapes {
namespace {

void add_tail_planes(Builder& b, double x, double chord) {
  b.mirrored(1, [&] {
    b.add(Wing{Point(x, 0, 0.02), Point{-b.between(0, 0.2), b.size(0.18, 0.45), 0},
               Point(chord, 0, 0), b.between(0.3, 0.9)});
  });
  const double apart = b.chance(0.25) ? b.between(0.1, 0.3) : 0;
  const Wing fin{Point(x, apart, 0), Point{-b.between(0, 0.25), apart / 3, b.size(0.2, 0.45)},
                 Point(1.3 * chord, 0, 0), b.between(0.3, 0.7)};
  if (apart == 0) return b.add(fin);
  b.mirrored(1, [&] { b.add(fin); });
}

void fixed_wing(Builder& b) {
  const double girth = b.size(0.06, 0.17);
  const double span = b.size(0.5, 1.7);
  const double chord = b.size(0.3, 0.6) / span;
  const double sweep = b.chance(0.6) ? b.between(0.1, 0.6) : 0;
  const Point root{b.between(-0.2, 0.35) + sweep - chord / 3, 0, b.between(-girth, girth)};
  const Point tip{-sweep, span, b.between(-0.03, 0.12)};
  b.add(Hull{Point::Zero(), Point{1, girth * b.size(0.7, 1.5), girth}, b.between(0.7, 1),
             b.between(0.2, 0.9), b.between(0.2, 0.9)});
  b.mirrored(1, [&] {
    const bool has_two = sweep == 0 && b.chance(0.4);
    b.in_a_row(Point{0.05, 0, b.between(0.25, 0.4)}, has_two ? 2 : 1, [&] {
      b.add(Wing{root, tip, Point(chord, 0, 0), has_two ? 0.9 : b.between(0.1, 0.7)});
    });
    if (has_two) b.add(Rod{root + 0.7 * tip, root + 0.7 * tip + Point(0, 0, 0.3), 0.012, 1, 4});
    for (int i = b.count(0, 2); i > 0; --i) {
      const Point at = root + 0.28 * i * tip - Point(0, 0, 0.05);
      b.add(Rod{at, at + Point{b.size(0.2, 0.4), 0, 0}, b.size(0.02, 0.06)});
    }
    if (b.chance(0.3)) b.add(Rod{Point(0.4, 0.05, 0), Point(0.4, 0.2, -0.35), 0.025, 1.5, 5});
  });
  if (b.chance(0.85)) add_tail_planes(b, -0.82, b.size(0.15, 0.35));
  if (b.chance(0.5)) b.add(Ball{Point{b.between(0.1, 0.6), 0, girth}, Point(0.2, 0.06, 0.06)});
}

void helicopter(Builder& b) {
  const double girth = b.size(0.14, 0.32);
  b.add(Hull{Point::Zero(), Point{b.size(0.45, 0.8), girth * b.between(0.6, 1), girth}, 0.8});
  b.add(Rod{Point::Zero(), Point(-1.4, 0, 0.1), girth * b.between(0.3, 0.6), 0.4});
  add_tail_planes(b, -1.3, 0.12);
  b.add(Rod{Point::Zero(), Point(0, 0, girth + 0.12), 0.04});
  b.placed(Point(0, 0, girth + 0.12), {b.between(0, 3), Point::UnitZ()}, [&] {
    b.around(2, b.count(2, 5), [&] {
      b.add(Wing{Point::Zero(), Point{b.between(0.9, 1.3), 0, 0}, Point{0, b.size(0.05, 0.12), 0},
                 1});
    });
  });
  if (b.chance(0.4)) return;
  b.mirrored(1, [&] {
    b.add(Rod{Point(-0.4, girth, -girth - 0.08), Point(0.45, girth, -girth - 0.08), 0.02});
  });
}

// A rocket, a submarine, an airship or a spacecraft.
void finned_body(Builder& b) {
  const double girth = b.size(0.06, 0.45);
  b.add(Hull{Point::Zero(), Point{1, girth, girth * (b.chance(0.3) ? b.size(0.3, 1) : 1)}, 1,
             b.between(0.2, 0.9), b.between(0.05, 0.8)});
  b.around(0, b.count(2, 4), [&] {
    const Point span{-b.between(0, 0.3), girth + b.size(0.05, 0.5), 0};
    b.add(Wing{Point(-0.7, 0, 0), span, Point{b.size(0.2, 0.6), 0, 0}, b.between(0.2, 0.9)});
    if (b.chance(0.3))
      b.add(Rod{span - Point(1.1, 0, 0), span + Point{b.between(-0.5, 0.3), 0, 0}, 0.06});
  });
  if (b.chance(0.5))
    b.add(Box{Point{b.between(0, 0.4), 0, girth}, Point{0.14, 0.04, b.size(0.06, 0.2)}, 0.8});
}

void wheeled(Builder& b) {
  const double width = b.between(0.3, 0.55);
  const double height = b.size(0.1, 0.26);
  const double wheel = b.size(0.12, 0.27);
  const double roundness = b.between(0.15, 0.6);
  b.add(Hull{Point(0, 0, height), Point(1, width, height), roundness, b.size(0.03, 0.3),
             b.size(0.03, 0.2)});
  const Point cabin{b.between(0.3, 0.75), width * b.between(0.6, 1), b.size(0.07, 0.25)};
  const Point at{b.between(cabin.x() - 1, 0.15), 0, 1.9 * height + cabin.z()};
  b.add(Box{at, cabin, b.between(0.55, 1)});
  if (b.chance(0.15)) b.add(Rod{at, at + Point{b.size(0.8, 1.5), 0, b.between(0, 0.3)}, 0.035});
  const int axles = b.chance(0.7) ? 2 : b.count(3, 5);
  b.mirrored(1, [&] {
    b.in_a_row(Point(1.25 / (axles - 1), 0, 0), axles, [&] {
      b.add(Rod{Point(-0.62, 0.7 * width, 0), Point{-0.62, width * b.between(1, 1.35), 0}, wheel});
    });
  });
}

void two_wheeled(Builder& b) {
  const double wheel = b.between(0.3, 0.45);
  const double bulk = b.size(0.015, 0.09);
  const Point bars{0.4, 0, b.between(0.55, 0.8)};
  const Point seat{-0.3, 0, b.between(0.4, 0.7)};
  const Point crank(-0.1, 0, 0);
  b.mirrored(0, [&] {
    b.add(Arc{Point(0.65, 0, 0), Point(wheel, 0, 0), Point(0, 0, wheel), bulk});
  });
  for (const auto& [from, to] : {std::pair{Point(0.65, 0, 0), bars},
                                 {bars, seat},
                                 {bars, crank},
                                 {seat, crank},
                                 {seat, Point(-0.65, 0, 0)},
                                 {bars - Point(0, 0.3, 0), bars + Point(0, 0.3, 0)}})
    b.add(Rod{from, to, b.size(0.015, 0.04), 1, 5});
  b.add(Ball{(bars + seat + crank) / 3, bulk * Point{b.between(4, 8), 2, b.between(2, 4)}});
}

void boat(Builder& b) {
  const double beam = b.size(0.1, 0.35);
  const double depth = b.size(0.08, 0.22);
  b.warped([](const Point& p) { return Point(p.x(), p.y(), p.z() > 0 ? 0.05 * p.z() : p.z()); },
           [&] {
             b.add(Hull{Point::Zero(), Point(1, beam, depth), b.between(0.4, 1), b.between(0.5, 1),
                        b.between(0.1, 0.6)});
           });
  const bool has_sails = b.chance(0.45);
  const bool is_square_rigged = b.chance(0.5);
  for (int i = b.count(1, has_sails ? 3 : 5); i > 0; --i) {
    const Point at{b.between(-0.6, 0.5), 0, 0};
    const double height = has_sails ? b.size(0.8, 2) : b.size(0.1, 0.45);
    b.add(Rod{at, at + Point(0, 0, height), 0.015, 0.6, 5});
    if (has_sails) {
      b.add(Wing{at + Point(0, 0, 0.15), Point(0.1, 0, height - 0.2),
                 is_square_rigged ? Point(0.1, 0.7, 0) : Point{0.8, b.between(-0.3, 0.3), 0},
                 is_square_rigged ? 0.6 : 0.05, 0.01});
    } else {
      b.add(Box{at, Point{b.size(0.06, 0.4), beam * b.between(0.3, 0.8), height / 2}, 0.85});
    }
  }
}

}  // namespace

std::span<const Plan> vehicle_plans() {
  static constexpr Plan kPlans[] = {fixed_wing, fixed_wing, helicopter,  finned_body,
                                    wheeled,    wheeled,    two_wheeled, boat};
  return kPlans;
}

}  // namespace shapedex::shapes
