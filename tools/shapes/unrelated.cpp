#include "tools/shapes/unrelated.h"

namespace shapedex::shapes {
namespace {

void add_stray_piece(Builder& b, double largest) {
  const Point at = b.on_surface();
  const Point half = largest * Point{b.size(0.08, 1), b.size(0.08, 1), b.size(0.08, 1)};
  switch (b.count(0, 3)) {
    case 0:
      return b.add(Box{at, half});
    case 1:
      return b.add(Ball{at, half});
    case 2:
      return b.add(Rod{at, at + 2 * half.x() * Point::Unit(b.count(0, 2)), half.y() / 2});
    default:
      b.add(Limb{at, b.offset(1), 2 * largest, half.x() / 4});
  }
}

void add_stray_pieces(Builder& b, int count, double largest) {
  const bool is_symmetric = b.chance(0.6);
  for (int i = 0; i < count; ++i) {
    if (is_symmetric) {
      b.mirrored(1, [&] { add_stray_piece(b, largest); });
    } else {
      add_stray_piece(b, largest);
    }
  }
}

void abstract_assembly(Builder& b) {
  const Point half{1, b.size(0.1, 1), b.size(0.06, 1)};
  b.add(Hull{Point::Zero(), half, b.between(0.1, 1), b.between(0, 1), b.between(0, 1)});
  add_stray_pieces(b, b.count(2, 8), 0.9);
}

const std::vector<Plan>& all_plans() {
  static const std::vector<Plan> plans = [] {
    std::vector<Plan> all{abstract_assembly, abstract_assembly};
    for (const auto some : {living_plans(), vehicle_plans(), household_plans(), machine_plans()})
      all.insert(all.end(), some.begin(), some.end());
    return all;
  }();
  return plans;
}

}  // namespace

RawMesh unrelated_shape(Random& random) {
  Builder b(random);
  const Point stretch{b.size(0.85, 1.2), b.size(0.85, 1.2), b.size(0.85, 1.2)};
  // A body of revolution stays one, more often than not.
  const Point scales = b.chance(0.6) ? Point(1, 1, stretch.z()) : stretch;
  b.warped([&](const Point& p) -> Point { return p.cwiseProduct(scales); },
           [&] {
             all_plans()[random.below(all_plans().size())](b);
             if (b.chance(0.5)) add_stray_pieces(b, b.count(1, 3), 0.3);
           });
  return std::move(b).finish();
}

}  // namespace shapedex::shapes
