#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace shapedex {

/// In the file's own axes and unit, with its transforms applied. COLLADA and IFC are in metres.
struct MeshInfo {
  std::uint64_t triangles = 0;            ///< After polygons are cut up.
  std::uint64_t zero_area_triangles = 0;  ///< Of those; they play no further part.
  double area = 0;
  std::array<double, 3> extent{};  ///< Sides of the bounding box.
  double metres_per_unit = 0;      ///< 0 where the file does not say.
  std::uint64_t points = 0;        ///< Of a point cloud, which has no triangles.
};

/// What a person would measure, in the file's unit.
struct Size {
  std::array<double, 3> sides{};  ///< Of the oriented box, longest first.
  double area = 0;
  double volume = 0;           ///< 0 unless the surface is closed.
  double metres_per_unit = 0;  ///< 0 where the file does not say.
};

struct PreparedMesh;

/// An immutable surface with some area, or a point cloud. Copies share their data.
class Mesh {
 public:
  /// Three coordinates to a vertex and three vertex numbers to a triangle.
  Mesh(std::span<const double> vertices, std::span<const std::uint32_t> triangles);
  /// Reads a file of any supported format, "folder/archive.zip/inner.stl", or one of a file's
  /// parts, as "plate.3mf#Bracket". The file may refer to others at or below its own folder.
  explicit Mesh(const std::filesystem::path& file);
  /// A point cloud, with three coordinates to a point. Points that are not finite are passed over.
  static Mesh from_points(std::span<const double> points);

  [[nodiscard]] const MeshInfo& info() const;
  [[nodiscard]] Size size() const;

  /// For the library's own use.
  explicit Mesh(PreparedMesh&& prepared);
  [[nodiscard]] const PreparedMesh& prepared() const { return *prepared_; }

 private:
  std::shared_ptr<const PreparedMesh> prepared_;
};

/// An object of a scene or a connected body, with its identical copies.
struct Part {
  std::string label;  ///< What follows the '#' in its name.
  std::uint32_t count = 1;
  std::array<double, 3> centre{};  ///< Of the first copy's bounding box.
  Mesh mesh;                       ///< The first copy, in the file's coordinates and unit.
};

/// Largest first. A file of one body has none.
std::vector<Part> read_parts(const std::filesystem::path& file);

}  // namespace shapedex
