#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>

namespace shapedex {

/// In the file's own axes and unit, with its transforms applied. COLLADA and IFC are in metres.
struct MeshInfo {
  std::uint64_t triangles = 0;            ///< After polygons are cut up.
  std::uint64_t zero_area_triangles = 0;  ///< Of those; they play no further part.
  double area = 0;
  std::array<double, 3> extent{};  ///< Sides of the bounding box.
  double metres_per_unit = 0;      ///< 0 where the file does not say.
};

struct PreparedMesh;

/// An immutable surface with some area. Copies share their data.
class Mesh {
 public:
  /// Three coordinates to a vertex and three vertex numbers to a triangle.
  Mesh(std::span<const double> vertices, std::span<const std::uint32_t> triangles);
  /// Reads a file of any supported format, or "folder/archive.zip/inner.stl". The file may refer to
  /// others at or below its own folder.
  explicit Mesh(const std::filesystem::path& file);

  [[nodiscard]] const MeshInfo& info() const;
  /// For the library's own use.
  [[nodiscard]] const PreparedMesh& prepared() const { return *prepared_; }

 private:
  std::shared_ptr<const PreparedMesh> prepared_;
};

}  // namespace shapedex
