// Furniture, vessels, tools and buildings.
#include <cmath>

#include "tools/shapes/unrelated.h"

namespace shapedex::shapes {
namespace {

// What holds up a top at the origin: a pedestal, panels or legs.
void add_support(Builder& b, double depth, double width, double height) {
  const double leg = b.size(0.025, 0.1);
  const double choice = b.between(0, 1);
  if (choice < 0.22) {
    const Point floor(0, 0, -height);
    const double foot = depth * b.between(0.5, 1.1);
    b.add(Rod{Point::Zero(), floor, 1.5 * leg});
    if (b.chance(0.5)) return b.add(Rod{floor, 0.92 * floor, foot, b.between(0.2, 1), 16});
    return b.around(2, b.count(3, 5), [&] {
      b.add(Rod{0.85 * floor, floor + Point(foot, 0, 0), leg, 0.8, 6});
    });
  }
  if (choice < 0.4) {
    const double panel = b.size(0.02, 0.3) * width;
    const Box side{Point(0, width - panel, -height / 2), Point(0.9 * depth, panel, height / 2)};
    return b.mirrored(1, [&] { b.add(side); });
  }
  const double inset = b.between(0.7, 0.95);
  const Point top(inset * depth, inset * width, 0);
  const Point foot = (b.chance(0.3) ? b.between(1, 1.35) : 1) * top - Point(0, 0, height);
  const int sides = b.chance(0.5) ? 4 : 0;
  const Point rung = top + b.between(0.4, 1) * (foot - top);
  b.mirrored(0, [&] {
    b.mirrored(1, [&] {
      b.add(Rod{top, foot, leg, b.between(0.5, 1), sides});
      if (b.chance(0.35)) b.add(Rod{rung, Point(0, rung.y(), rung.z()), 0.6 * leg, 1, 4});
      if (b.chance(0.25)) b.add(Rod{rung, Point(rung.x(), 0, rung.z()), 0.6 * leg, 1, 4});
    });
  });
}

// An upright board or a frame of slats, which stands on the y axis.
void add_panel(Builder& b, double width, double height, double thickness) {
  if (b.chance(0.5))
    return b.add(Box{Point(0, 0, height / 2), Point(thickness, width, height / 2)});
  const int slats = b.count(2, 8);
  const double slat = b.size(0.02, 0.06);
  b.in_a_row(Point(0, 2 * width / (slats - 1), 0), slats, [&] {
    b.add(Box{Point(0, -width, height / 2), Point(0.03, slat, height / 2)});
  });
  const int rails = b.count(1, 4);
  b.in_a_row(Point(0, 0, -height / rails), rails, [&] {
    b.add(Box{Point(0, 0, 0.95 * height), Point{0.03, width, b.size(0.03, 0.15)}});
  });
}

void desk(Builder& b) {
  const double depth = b.between(0.5, 0.9);
  const bool is_round = b.chance(0.3);
  const double width = is_round ? depth : depth * b.size(1, 2.6);
  const double thickness = b.size(0.015, 0.08);
  if (is_round) {
    b.add(Rod{Point(0, 0, -thickness), Point(0, 0, thickness), depth, 1, 24});
  } else {
    b.add(Box{Point::Zero(), Point(depth, width, thickness)});
  }
  const double height = b.size(0.6, 1.6);
  add_support(b, is_round ? 0.75 * depth : depth, is_round ? 0.75 * width : width, height);
  if (b.chance(0.2))
    b.add(Box{Point{0, 0, height * b.between(-0.8, 0)}, Point(0.8 * depth, 0.8 * width, 0.03)});
}

// A chair, bench, sofa or bed.
void seat(Builder& b) {
  const bool is_padded = b.chance(0.35);
  const double width = b.chance(is_padded ? 0.7 : 0.2) ? b.size(0.8, 1.6) : b.between(0.42, 0.6);
  const double depth = is_padded && b.chance(0.3) ? width * b.between(1.1, 1.8) : 0.5;
  const double pad = is_padded ? b.between(0.12, 0.28) : b.size(0.025, 0.08);
  b.add(Hull{Point::Zero(), Point(depth, width, pad), b.size(0.05, 0.5), 0.05, 0.05});
  add_support(b, depth, width, is_padded ? pad + b.size(0.05, 0.35) : b.size(0.6, 1.2));
  b.placed(Point(-depth, 0, 0), {-b.between(0, 0.3), Point::UnitY()}, [&] {
    const double height = b.size(0.7, 1.4);
    if (!is_padded) return add_panel(b, width, height, pad);
    b.add(Hull{Point(0, 0, 0.3 * height), Point(0.7 * pad, width, height / 2), 0.3, 0.2, 0.2});
  });
  if (b.chance(is_padded ? 0.25 : 0.6)) return;
  const double arm = b.between(0.35, 0.55);
  b.mirrored(1, [&] {
    if (is_padded) return b.add(Box{Point(0, width, arm / 3), Point(0.5, 0.6 * pad, 0.7 * arm)});
    b.add(Box{Point(-0.05, width, arm), Point{0.45, b.size(0.03, 0.08), 0.03}});
    b.add(Rod{Point(0.35, width, 0), Point(0.35, width, arm), 0.035});
  });
}

// Shelves, a cabinet or an appliance.
void casework(Builder& b) {
  const Point half{b.size(0.12, 0.7), b.size(0.4, 1.2), b.size(0.4, 1.3)};
  const int shelves = b.count(2, 7);
  const double board = b.size(0.012, 0.04);
  const Point step(0, 0, 2 * half.z() / (shelves - 1));
  b.in_a_row(step, shelves, [&] {
    b.add(Box{Point(0, 0, -half.z()), Point(half.x(), half.y(), board)});
  });
  b.mirrored(1, [&] {
    b.add(Box{Point(0, half.y(), 0), Point{half.x() * (b.chance(0.8) ? 1 : 0.2), board, half.z()}});
  });
  for (const double side : {-1, 1}) {
    if (b.chance(0.55 - 0.15 * side))
      b.add(Box{Point(side * half.x(), 0, 0), Point(board, half.y(), half.z())});
  }
  if (b.chance(0.3))
    b.placed(Point(0, 0, -half.z()), {0, Point::UnitZ()},
             [&] { add_support(b, half.x(), half.y(), b.size(0.1, 0.8)); });
}

// A fence, a door, a keyboard or stairs.
void repeated_boards(Builder& b) {
  if (b.chance(0.6)) {
    add_panel(b, b.size(0.4, 2), 1.5, 0.04);
    const Point step{0, b.size(0.1, 0.3), 0};
    return b.in_a_row(step, b.count(1, 6), [&] {
      b.add(Box{Point{0.04, -0.4, b.between(0.2, 1.3)}, Point{0.04, 0.04, b.size(0.04, 0.4)}});
    });
  }
  const Point step{0.2, 0, b.between(0.1, 0.4)};
  b.in_a_row(step, b.count(4, 14), [&] {
    b.add(Box{Point::Zero(), Point{b.size(0.03, 0.2), b.size(0.3, 0.9), b.size(0.02, 0.2)}});
  });
}

// A vase, bottle, cup, bowl, goblet or chess piece.
void vessel(Builder& b) {
  const double height = b.size(0.5, 3.2);
  const int knots = b.count(2, 5);
  const double least = b.chance(0.4) ? 0.08 : 0.3;
  Outline profile{{0, 0}};
  double radius = b.between(0.25, 0.7);
  for (int knot = 0; knot < knots; ++knot) {
    const double next = b.chance(0.3) ? radius : b.between(least, 0.8);
    for (const double t : {0.0, 1.0 / 3, 2.0 / 3})
      profile.push_back(
          {std::lerp(radius, next, t * t * (3 - 2 * t)), height * (knot + t) / knots});
    radius = next;
  }
  const double belly = profile[profile.size() / 2][0];
  profile.push_back({radius, height});
  if (b.chance(0.45)) profile.push_back({0, height + radius * b.between(0, 1)});
  b.add(Lathe{Point::Zero(), Point::UnitZ(), profile});
  if (b.chance(0.6)) return;
  b.around(2, b.chance(0.7) ? 1 : 2, [&] {
    b.add(Arc{Point(0.9 * belly, 0, height / 2), Point{0, 0, height * b.between(0.2, 0.4)},
              Point{b.between(0.3, 0.6), 0, 0}, b.size(0.03, 0.09), 0.5});
  });
  if (b.chance(0.25)) b.add(Limb{Point(0, 0, height / 3), Point(-1, 0, 0.4), 2 * belly, 0.15});
}

// A lamp, sign, screen, umbrella or balloon: something on a stand.
void stand(Builder& b) {
  const double stem = b.size(0.02, 0.1);
  if (b.chance(0.75))
    b.add(
        Rod{Point::Zero(), Point{0, 0, b.size(0.03, 0.3)}, b.size(0.15, 0.5), b.size(0.3, 1), 16});
  const Point top = b.add(Limb{Point::Zero(), Point::UnitZ(), b.size(0.5, 3), stem, 0.8, 3, 0,
                               Point{b.chance(0.3) ? b.between(0.2, 0.9) : 0, 0, 0}});
  const double head = b.size(0.2, 1);
  const double choice = b.between(0, 1);
  if (choice < 0.3) return b.add(Box{top, head * Point{b.size(0.03, 0.8), 1, b.size(0.5, 1)}});
  if (choice < 0.5) return b.add(Ball{top, head * Point{1, 1, b.size(0.4, 1.4)}});
  const double drop = head * b.size(0.3, 1.4);
  const double crown = b.between(0, 0.7);
  b.add(Lathe{
      top, Point::UnitZ(),
      Outline{
          {crown * head, 0}, {head * b.between(0.5 + crown / 2, 0.9), -drop / 2}, {head, -drop}}});
}

// A sword, hammer, shovel, guitar or gun: something on a handle.
void hand_tool(Builder& b) {
  const double grip = b.size(0.025, 0.09);
  const double handle = b.size(0.4, 1.8);
  b.add(Rod{Point(-handle, 0, 0), Point::Zero(), grip, b.between(0.6, 1.2)});
  switch (b.count(0, 4)) {
    case 0:
      b.add(Box{Point::Zero(), Point{0.03, b.size(0.05, 0.35), grip}});
      return b.add(Wing{Point::Zero(), Point{b.size(0.8, 2) / handle, b.between(0, 0.2), 0},
                        Point{0, b.size(0.1, 0.3), 0}, 0.2, 0.12, 1.5});
    case 1:
      return b.add(Wing{Point{0, -b.size(0.05, 0.3), 0}, Point{0, b.size(0.35, 0.6), 0},
                        Point{b.size(0.1, 0.25), 0, 0}, b.size(0.4, 2.5), b.size(0.2, 1)});
    case 2:
      return b.add(Hull{Point(0.2, 0, 0),
                        Point{b.size(0.25, 0.6), b.size(0.12, 0.45), b.size(0.02, 0.12)},
                        b.between(0.2, 1), b.between(0.1, 0.6)});
    case 3:
      b.add(Box{Point::Zero(), Point{b.size(0.2, 0.6), grip, b.size(0.07, 0.15)}});
      return b.add(Wing{Point(0.2, 0, 0), Point{b.between(0.05, 0.5), 0, -b.size(0.25, 0.6)},
                        Point(0.25, 0, 0), 1.1, 0.5});
    default:
      b.add(Rod{Point::Zero(), Point{b.size(0.3, 1), 0, 0}, grip * b.size(1.5, 4)});
  }
}

// Pliers, scissors or spectacles: two long arms.
void two_armed(Builder& b) {
  const double thickness = b.size(0.02, 0.09);
  const double apart = b.chance(0.5) ? b.between(0.4, 0.7) : 0;
  b.mirrored(1, [&] {
    b.add(Limb{Point(0, apart, 0), Point{-1, b.between(apart > 0 ? -0.2 : 0.2, 0.7 - apart), 0},
               b.between(1, 1.6), thickness, 0.8, 4, 0.04, Point(-0.2, 0, -0.1 * apart)});
    if (apart == 0)
      return b.add(Rod{Point::Zero(), Point{b.size(0.3, 1), b.between(0, 0.25), 0}, 0.1, 0.3});
    b.add(Ball{Point(0, apart / 2, -0.08), Point{thickness, apart / 2, b.size(0.1, 0.25)}});
  });
}

void building(Builder& b) {
  const double tallest = b.size(0.4, 3);
  const bool has_roofs = b.chance(0.6);
  for (int i = b.count(1, 5); i > 0; --i) {
    const Point half{b.size(0.25, 1), b.size(0.25, 0.8), tallest * b.size(0.35, 1)};
    const Point at{b.between(-0.6, 0.6), b.chance(0.5) ? 0 : b.between(-0.6, 0.6), half.z()};
    b.add(Box{at, half, b.chance(0.8) ? 1 : b.between(0.2, 1)});
    if (!has_roofs) continue;
    const Outline gable{{0, b.between(0.4, 1.2) * half.y()}, {half.y(), -0.01}, {-half.y(), -0.01}};
    b.warped([&](const Point& p) -> Point { return at + Point(p.z(), p.x(), p.y() + half.z()); },
             [&] {
               b.add(Prism{Point::Zero(), gable, half.x()});
             });
  }
  if (b.chance(0.3)) {
    b.around(2, 2 * b.count(1, 2), [&] {
      b.add(Rod{Point(0.9, 0.9, 0), Point{0.9, 0.9, tallest * b.size(1, 3)}, b.size(0.05, 0.3)});
    });
  }
  if (b.chance(0.25)) b.add(Box{Point::Zero(), Point{b.size(1.2, 2.5), b.size(1, 2), 0.02}});
}

}  // namespace

std::span<const Plan> household_plans() {
  static constexpr Plan kPlans[] = {desk,      desk,      seat,     seat,           casework,
                                    vessel,    vessel,    stand,    stand,          hand_tool,
                                    hand_tool, two_armed, building, repeated_boards};
  return kPlans;
}

}  // namespace shapedex::shapes
