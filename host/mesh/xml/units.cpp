#include "host/mesh/xml/units.h"

#include <utility>

#include "host/io/text.h"
#include "shapedex/error.h"

namespace shapedex {

double metres_in(std::string_view unit) {
  constexpr std::pair<std::string_view, double> kUnits[] = {
      {"micron", 1e-6}, {"millimeter", 1e-3}, {"centimeter", 1e-2}, {"meter", 1},
      {"inch", 0.0254}, {"foot", 0.3048},     {"feet", 0.3048}};
  for (const auto& [name, metres] : kUnits) {
    if (ascii_lower(unit) == name) return metres;
  }
  throw DataError("the unit '" + std::string(unit) + "' is unknown");
}

}  // namespace shapedex
