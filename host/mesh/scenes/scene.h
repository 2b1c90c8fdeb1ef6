#pragma once

#include <Eigen/Geometry>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "host/mesh/raw_mesh.h"

namespace shapedex {

using Transform = Eigen::AffineCompact3d;

/// Nodes that hold a mesh, or place other nodes any number of times.
class Scene {
 public:
  using Node = std::size_t;
  static constexpr Node kRoot = 0;

  Node add_group();
  /// `load` is called at most once, and only when the whole scene is known to be within limits.
  Node add_mesh(std::uint64_t triangles, std::function<RawMesh()> load);
  Node add_mesh(RawMesh mesh);
  /// Mirroring reverses the triangles, so that they still face outward.
  void place(Node parent, Node child, const Transform& transform = Transform::Identity());
  /// Copy i goes where `transform_of(i)` says.
  void place_many(Node parent, Node child, std::uint32_t copies,
                  std::function<Transform(std::uint32_t)> transform_of);
  /// Subtracts the volume of `child` from all that was placed in `parent` so far.
  void cut_out(Node parent, Node child, const Transform& transform = Transform::Identity());
  /// Makes a node one of the file's objects, unless it lies within another. It keeps the first name
  /// that is not empty.
  void mark_object(Node node, std::string_view name);
  /// For the message if there turns out to be no surface.
  void note_points() { has_points_ = true; }
  void note_lines() { has_lines_ = true; }

  /// All that the root holds, and its objects. Throws a DataError for a cycle or a scene over the
  /// limits.
  RawMesh flatten() &&;

 private:
  struct Totals {
    std::uint64_t triangles = 0;
    std::uint64_t nodes = 1;
    std::size_t depth = 0;
  };

  struct Placement {
    Node child;
    std::uint32_t copies;
    std::function<Transform(std::uint32_t)> transform_of;
    bool is_negative = false;
  };

  struct Entry {
    std::vector<Placement> children;
    std::function<RawMesh()> load;
    RawMesh mesh;
    Totals totals;
    std::uint64_t uses_left = 0;
    bool has_cuts = false;  ///< Its children then become one mesh, at its first use.
    bool is_object = false;
    enum { kNew, kOpen, kMeasured } state = kNew;
  };

  const Totals& measure(Node node, std::size_t depth);
  void count_uses(Node node, std::uint64_t uses);
  void emit(Node node, const Transform& transform, std::uint64_t all_faces, RawMesh& out);
  void emit_contents(Node node, const Transform& transform, std::uint64_t all_faces, RawMesh& out);
  void note_instance(Node node, const Transform& transform, std::size_t first_face,
                     std::size_t end_face);
  RawMesh apply_cuts(const std::vector<Placement>& children);

  std::vector<Entry> entries_{1};
  std::map<Node, std::string> names_;
  std::vector<RawObject> objects_;
  /// A node, and how its transform stretches it, give a place in `objects_`.
  std::map<std::pair<Node, std::array<double, 7>>, std::size_t> object_numbers_;
  bool is_in_object_ = false;
  std::uint64_t placements_ = 0;
  bool has_points_ = false;
  bool has_lines_ = false;
  bool has_cuts_ = false;
};

}  // namespace shapedex
