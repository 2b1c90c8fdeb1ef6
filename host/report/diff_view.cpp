// Two versions of a part, coloured by the gap between them.

#include <algorithm>

#include "host/duplicates/coloured_mesh.h"
#include "host/report/view.h"

namespace shapedex {

Json scene_of(const Diff& diff) {
  constexpr std::size_t kMostRegions = 500;
  const std::array<double, 3> origin = diff.surfaces[0].vertices.at(0);
  const auto surface = [&](const DiffSurface& whole) {
    duplicates::ColouredMesh mesh;
    mesh.add(diff, whole, false);
    const std::size_t unchanged = mesh.triangles.size();
    mesh.add(diff, whole, true);
    return Json::object({{"points", packed(mesh.narrowed(origin, diff.millimetres_per_unit))},
                         {"colours", packed(mesh.colours)},
                         {"triangles", packed(mesh.triangles)},
                         {"unchanged", unchanged}});
  };
  const auto region = [](const DiffRegion& one) {
    return Json::object({{"added", one.is_added},
                         {"gap", static_cast<float>(one.gap)},
                         {"place", Json::list(one.place)},
                         {"size", Json::list(one.size)},
                         {"area", static_cast<float>(one.area)}});
  };
  const auto colour = [](double gap) { return Json::list(duplicates::colour_of_gap(gap, 1)); };
  const auto listed = std::span(diff.regions).first(std::min(kMostRegions, diff.regions.size()));
  return Json::object(
      {{"gap", diff.gap},
       {"shared", diff.shared},
       {"scale", diff.scale},
       {"mirrored", diff.mirrored},
       {"range", duplicates::colour_range(diff)},
       {"legend", Json::list(std::array{-1.0, -1e-9, 0.0, 1e-9, 1.0}, colour)},
       {"origin", Json::list(origin, [&](double x) { return diff.millimetres_per_unit * x; })},
       {"regionCount", diff.regions.size()},
       {"regions", Json::list(listed, region)},
       {"surfaces", Json::list(diff.surfaces, surface)}});
}

void Report::add_diff(const std::string& title, const std::array<std::string, 2>& names,
                      const Diff& diff) {
  View view{.kind = "diff", .title = title, .has_3d = true};
  add(view.finish(
      {{"names", Json::list(shown_names({names[0], names[1]}))}, {"scene", scene_of(diff)}}));
}

}  // namespace shapedex
