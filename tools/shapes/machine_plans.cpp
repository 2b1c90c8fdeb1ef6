// Machine parts.
#include <cmath>
#include <numbers>

#include "tools/shapes/unrelated.h"

namespace shapedex::shapes {
namespace {

// A disc with teeth or lobes, or with a depth of 0 a regular polygon.
Outline toothed_outline(int corners, double radius, double depth) {
  Outline outline;
  for (int i = 0; i < corners; ++i) {
    const double angle = 2 * std::numbers::pi * i / corners;
    const double here = radius * (i % 4 < 2 ? 1 : 1 - depth);
    outline.push_back({here * std::sin(angle), here * std::cos(angle)});
  }
  return outline;
}

// A shaft, bolt, bush, flange or pulley.
void turned_part(Builder& b) {
  const double length = b.size(0.2, 4);
  const double bore = b.chance(0.6) ? b.size(0.08, 0.5) : 0;
  const int steps = b.count(2, 6);
  Outline profile{{bore, 0}};
  for (int i = 0; i < steps; ++i) {
    const double radius = bore + b.size(0.06, 0.7);
    const double from = profile.back()[1];
    profile.push_back({radius, from + (b.chance(0.25) ? 0.1 * length / steps : 0)});
    profile.push_back({radius, from + length / steps * b.size(0.3, 2.5)});
  }
  profile.push_back({bore, profile.back()[1]});
  if (bore > 0) profile.push_back({bore, 0});
  b.add(Lathe{Point::Zero(), Point::UnitZ(), profile});
  if (b.chance(0.6)) return;
  const int corners = 2 * b.count(2, 3);
  b.add(Prism{Point::Zero(), toothed_outline(corners, bore + b.size(0.3, 0.9), 0),
              b.size(0.05, 0.3), bore});
}

// A gear, wheel, fan or ring.
void rotor(Builder& b) {
  const double thickness = b.size(0.04, 0.4);
  const double hub = b.size(0.12, 0.4);
  const double bore = b.chance(0.5) ? hub : b.between(0.6, 0.85);
  if (b.chance(0.6)) {
    const int teeth = b.count(5, 18);
    b.add(Prism{Point::Zero(), toothed_outline(4 * teeth, 1, b.size(0.01, 0.25)), thickness, bore});
  } else if (b.chance(0.7)) {
    b.add(Arc{Point::Zero(), Point::UnitX(), Point::UnitY(), thickness});
    if (b.chance(0.3)) return;
  }
  b.add(Prism{Point{0, 0, b.between(0, thickness)}, toothed_outline(12, 1.2 * hub, 0),
              thickness * b.size(0.8, 2.5), hub * b.between(0.3, 0.8)});
  b.around(2, b.count(3, 9), [&] {
    b.add(Wing{Point(hub, 0, 0), Point(0.9 - hub, 0, 0),
               Point{0, b.size(0.05, 0.3), b.between(0, thickness)}, b.size(0.7, 2), 0.3});
  });
}

// A bracket, housing or lever: plates at right angles, with bosses.
void plate_work(Builder& b) {
  const Point half{1, b.size(0.15, 1), b.size(0.1, 1)};
  const double wall = b.size(0.015, 0.14);
  b.add(Box{Point(0, 0, -half.z()), Point(1, half.y(), wall)});
  for (int i = b.count(0, 4); i > 0; --i) {
    const int axis = b.count(0, 1);
    const double height = half.z() * (b.chance(0.6) ? 1 : b.between(0.2, 1));
    Box plate{Point(0, 0, height - half.z()), Point(1, half.y(), height)};
    plate.half[axis] = wall;
    plate.centre[axis] = half[axis] * (b.chance(0.7) ? 2 * b.count(0, 1) - 1 : b.between(-1, 1));
    b.add(plate);
  }
  for (int i = b.count(1, 4); i > 0; --i) {
    const Point at = b.on_surface();
    const double radius = b.size(0.08, 0.45);
    const Prism boss{Point::Zero(), toothed_outline(b.count(10, 16), radius, 0),
                     wall + b.size(0.02, 0.3), radius * b.between(0.4, 0.85)};
    b.mirrored(b.count(0, 1), [&] {
      b.placed(at, {std::numbers::pi / 2, Point::Unit(b.count(0, 2))}, [&] { b.add(boss); });
    });
  }
}

// A bar of any section, or a flat cut-out.
void extrusion(Builder& b) {
  const int lobes = b.count(1, 6);
  Outline outline = toothed_outline(4 * lobes, 0.5, b.size(0.05, 0.8));
  const double stretch = b.size(1, 4);
  for (auto& [x, y] : outline) x *= stretch * b.between(0.85, 1.15);
  b.add(Prism{Point::Zero(), outline, b.size(0.03, 3), b.chance(0.5) ? b.size(0.1, 0.4) : 0});
}

// A spring, a hook or an elbow.
void bent_stock(Builder& b) {
  const double turns = b.size(0.25, 7);
  const double wire = b.size(0.05, turns > 1 ? 0.25 : 0.6);
  b.add(Arc{Point::Zero(), Point::UnitX(), Point{0, b.size(1, turns > 1 ? 1.1 : 2), 0}, wire, turns,
            turns > 1 ? turns * wire * b.size(2, 8) : 0});
  b.add(Rod{Point::UnitX(), Point{1, -b.size(0.1, 2), 0}, wire * b.size(1, 1.8)});
}

}  // namespace

std::span<const Plan> machine_plans() {
  static constexpr Plan kPlans[] = {turned_part, rotor,     plate_work,
                                    plate_work,  extrusion, bent_stock};
  return kPlans;
}

}  // namespace shapedex::shapes
