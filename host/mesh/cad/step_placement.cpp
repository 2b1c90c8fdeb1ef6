#include "host/mesh/cad/step_placement.h"

#include <cmath>
#include <utility>

namespace shapedex::step {
namespace {

using Eigen::Vector3d;

double millimetres_in_si_unit(const Entity& unit) {
  constexpr std::pair<std::string_view, double> kPrefixes[] = {
      {"$", 1e3},      {".MILLI.", 1},   {".CENTI.", 10},  {".DECI.", 100}, {".MICRO.", 1e-3},
      {".KILO.", 1e6}, {".NANO.", 1e-6}, {".PICO.", 1e-9}, {".DECA.", 1e4}, {".HECTO.", 1e5}};
  const Value fields = unit.fields("SI_UNIT");
  const Value prefix = fields[unit.type().empty() ? 0 : 1];
  for (const auto& [name, millimetres] : kPrefixes) {
    if (prefix.text() == name) return millimetres;
  }
  fields.refuse("a known prefix for its unit");
}

// An inch is so many millimetres, and a foot may be so many inches.
double millimetres_in(const Exchange& file, const Entity& length_unit) {
  constexpr int kMostConversions = 8;
  double factor = 1;
  const Entity* unit = &length_unit;
  for (int i = 0; i < kMostConversions && unit->is("CONVERSION_BASED_UNIT"); ++i) {
    const Value measure =
        file.at(unit->fields("CONVERSION_BASED_UNIT")[1]).fields("MEASURE_WITH_UNIT");
    factor *= measure[0].number();
    unit = &file.at(measure[1]);
  }
  if (!unit->is("SI_UNIT") || !(factor > 1e-12 && factor < 1e12))
    length_unit.fields().refuse("a length for its unit");
  return factor * millimetres_in_si_unit(*unit);
}

Vector3d direction_or(const Exchange& file, const Value& reference, const Vector3d& usual) {
  if (reference.is_unset()) return usual;
  const Vector3d direction = coordinates_of(file.at(reference).fields("DIRECTION")[1]);
  return direction.norm() > 0 ? direction.normalized() : usual;
}

// The axis that `reference` gives once it is made perpendicular to z.
Vector3d x_axis_of(const Exchange& file, const Value& reference, const Vector3d& z) {
  for (const Vector3d& wanted :
       {direction_or(file, reference, Vector3d::UnitX()), Vector3d(Vector3d::UnitX())}) {
    const Vector3d x = wanted - wanted.dot(z) * z;
    if (x.norm() > 1e-9) return x.normalized();
  }
  return Vector3d::UnitY();
}

}  // namespace

double millimetres_per_unit(const Exchange& file, const Entity& context) {
  constexpr std::string_view kWithUnits = "GLOBAL_UNIT_ASSIGNED_CONTEXT";
  if (!context.is(kWithUnits)) return 0;
  for (const Value& unit : context.fields(kWithUnits)[context.type().empty() ? 0 : 2].list()) {
    if (file.at(unit).is("LENGTH_UNIT")) return millimetres_in(file, file.at(unit));
  }
  return 0;
}

Vector3d coordinates_of(const Value& list) {
  const std::vector<Value> numbers = list.list();
  if (numbers.size() != 2 && numbers.size() != 3) list.refuse("three coordinates");
  return {numbers[0].number(), numbers[1].number(), numbers.size() == 3 ? numbers[2].number() : 0};
}

Transform frame_of(const Exchange& file, const Entity& placement, double scale) {
  const auto point = [&](const Value& reference) -> Vector3d {
    return scale * coordinates_of(file.at(reference).fields()[1]);
  };
  const Value fields = placement.fields();
  Transform frame;
  if (placement.type() == "AXIS2_PLACEMENT_3D") {
    const Vector3d z = direction_or(file, fields[2], Vector3d::UnitZ());
    const Vector3d x = x_axis_of(file, fields[3], z);
    frame.linear() << x, z.cross(x), z;
    frame.translation() = point(fields[1]);
  } else if (placement.type() == "CARTESIAN_TRANSFORMATION_OPERATOR_3D") {
    // Writers differ in how many names come first.
    const std::size_t first = std::max<std::size_t>(fields.list().size(), 5) - 5;
    const Vector3d z = direction_or(file, fields[first + 4], Vector3d::UnitZ());
    const Vector3d x = x_axis_of(file, fields[first], z);
    const Vector3d y = z.cross(x);
    const double hand = direction_or(file, fields[first + 1], y).dot(y) < 0 ? -1 : 1;
    const double size = fields[first + 3].is_unset() ? 1 : fields[first + 3].number();
    frame.linear() << size * x, size * hand * y, size * z;
    frame.translation() = point(fields[first + 2]);
  } else {
    fields.refuse("a kind of placement that can be read");
  }
  return frame;
}

}  // namespace shapedex::step
