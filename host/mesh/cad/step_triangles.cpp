#include "host/mesh/cad/step_triangles.h"

#include <fmt/core.h>

#include <unordered_set>

#include "host/mesh/cad/step_placement.h"
#include "shapedex/error.h"

namespace shapedex::step {
namespace {

bool is_tessellated_set(const Entity& item) {
  return item.is("TESSELLATED_SOLID") || item.is("TESSELLATED_SHELL") ||
         item.is("TESSELLATED_GEOMETRIC_SET");
}

bool is_triangulated(const Entity& item) {
  return item.type().find("TRIANGULATED_") != std::string_view::npos &&
         !item.type().ends_with("POINT_CLOUD_DATASET");
}

class TriangleReader {
 public:
  explicit TriangleReader(const Exchange& file) : file_(file) {}

  // Edges and vertices, which a shell lists beside its faces, add nothing.
  void add(const Entity& item, const Transform& transform, std::size_t depth) {
    if (depth > kMaxNesting) item.fields().refuse("an end to its nesting");
    if (!seen_.insert(item.id).second) return;
    if (is_triangulated(item)) add_surface(item, transform);
    if (!is_tessellated_set(item)) return;
    constexpr std::string_view kMoved = "REPOSITIONED_TESSELLATED_ITEM";
    const Transform inner = item.is(kMoved)
                                ? transform * frame_of(file_, file_.at(item.fields(kMoved)[0]), 1)
                                : transform;
    const Value members = item.fields("TESSELLATED_GEOMETRIC_SET")[item.type().empty() ? 0 : 1];
    if (item.is(kMoved)) lists_.clear();
    for (const Value& member : members.list()) add(file_.at(member), inner, depth + 1);
    if (item.is(kMoved)) lists_.clear();
  }

  RawMesh mesh;

 private:
  struct Range {
    std::uint32_t first = 0, size = 0;
  };

  // Many faces may share one list.
  Range vertices_of(const Entity& list, const Transform& transform) {
    const auto [range, is_new] = lists_.try_emplace(list.id);
    if (!is_new) return range->second;
    range->second.first = mesh.vertices.size();
    for (const Value& point : list.fields()[2].list()) {
      const Eigen::Vector3d moved = transform * coordinates_of(point);
      mesh.vertices.push_back({moved.x(), moved.y(), moved.z()});
    }
    if (mesh.vertices.size() > kMaxVertices) list.fields().refuse("room for its points");
    range->second.size = mesh.vertices.size() - range->second.first;
    return range->second;
  }

  // Numbers from 1 to `count`, as numbers from 0.
  static std::vector<std::uint32_t> places_in(const Value& list, std::size_t count) {
    std::vector<std::uint32_t> places;
    for (const Value& value : list.list()) {
      const double number = value.number();
      if (number < 1 || number > static_cast<double>(count))
        list.refuse(fmt::format("point {}", number));
      places.push_back(static_cast<std::uint32_t>(number) - 1);
    }
    return places;
  }

  // The fields are: name, coordinates, their count, normals, a link if it is a face, the points
  // that it uses, and then either triangles or strips and fans.
  void add_surface(const Entity& surface, const Transform& transform) {
    const std::string_view type = surface.type();
    const bool is_complex = type.starts_with("COMPLEX_");
    if (!is_complex && !type.starts_with("TRIANGULATED_"))
      throw DataError(fmt::format("entity #{} is a {}, which cannot be read", surface.id, type));
    const std::vector<Value> fields = surface.fields().list();
    const std::size_t lists = is_complex ? 2 : 1;
    if (fields.size() < 5 + lists) surface.fields().refuse("a field");
    const Range range = vertices_of(file_.at(fields[1]), transform);
    const std::vector<std::uint32_t> used =
        places_in(fields[fields.size() - lists - 1], range.size);
    const auto corners_of = [&](const Value& list) {
      std::vector<std::uint32_t> corners = places_in(list, used.empty() ? range.size : used.size());
      for (std::uint32_t& corner : corners)
        corner = range.first + (used.empty() ? corner : used[corner]);
      return corners;
    };
    for (const Value& strip : fields[fields.size() - lists].list())
      mesh.add_strip(corners_of(strip));
    if (!is_complex) return;
    for (const Value& fan : fields.back().list()) {
      const std::vector<std::uint32_t> corners = corners_of(fan);
      for (std::size_t i = 2; i < corners.size(); ++i)
        mesh.add_checked({corners[0], corners[i - 1], corners[i]});
    }
  }

  const Exchange& file_;
  std::unordered_set<Id> seen_;
  std::unordered_map<Id, Range> lists_;
};

}  // namespace

bool is_tessellated(const Entity& item) {
  return is_tessellated_set(item) || is_triangulated(item);
}

RawMesh triangles_of(const Exchange& file, std::span<const Id> items) {
  TriangleReader reader(file);
  for (const Id item : items) reader.add(file.at(item), Transform::Identity(), 0);
  return std::move(reader.mesh);
}

}  // namespace shapedex::step
