#include <fmt/core.h>

#include <BRepBndLib.hxx>
#include <BRepBuilderAPI_NurbsConvert.hxx>
#include <BRepBuilderAPI_Sewing.hxx>
#include <BRepGProp.hxx>
#include <BRepMesh_IncrementalMesh.hxx>
#include <BRepTools.hxx>
#include <BRep_Tool.hxx>
#include <GProp_GProps.hxx>
#include <Poly_Triangulation.hxx>
#include <ShapeUpgrade_ShapeDivideClosed.hxx>
#include <TopExp.hxx>
#include <TopExp_Explorer.hxx>
#include <TopoDS.hxx>
#include <TopoDS_Face.hxx>
#include <algorithm>
#include <cmath>

#include "host/mesh/cad/occt/importers.h"
#include "shapedex/error.h"

namespace shapedex::occt {
namespace {

// How far a triangle may lie from the surface, as a share of the diagonal of its body's box.
constexpr double kDeflection = 1e-3;
// In radians, between the normals across a triangle. Even a small hole gets 26 sides.
constexpr double kAngle = 0.5;
// A face with less than this share of the squared diagonal is a sliver that a modeller left behind.
constexpr double kNoArea = 1e-8;

double diagonal_of(const TopoDS_Shape& shape) {
  Bnd_Box box;
  BRepBndLib::Add(shape, box, false);
  return box.IsVoid() || box.IsOpen() ? 0 : std::sqrt(box.SquareExtent());
}

bool is_one_piece(const TopoDS_Shape& shape) {
  if (TopExp_Explorer(shape, TopAbs_SOLID).More()) return true;
  int pieces = 0;
  for (TopExp_Explorer shell(shape, TopAbs_SHELL); shell.More(); shell.Next()) ++pieces;
  for (TopExp_Explorer face(shape, TopAbs_FACE, TopAbs_SHELL); face.More(); face.Next()) ++pieces;
  return pieces <= 1;
}

TopoDS_Shape sewn(const TopoDS_Shape& shape, double diagonal) {
  BRepBuilderAPI_Sewing sewing(1e-5 * diagonal);
  sewing.Add(shape);
  sewing.Perform();
  return sewing.SewedShape();
}

TopoDS_Shape with_closed_faces_split(const TopoDS_Shape& shape) {
  ShapeUpgrade_ShapeDivideClosed divider(shape);
  divider.SetNbSplitPoints(3);
  return divider.Perform() ? divider.Result() : shape;
}

// One attempt at a body. Its faces share the points of their edges, so it is meshed as a whole.
class Meshing {
 public:
  Meshing(const TopoDS_Shape& shape, double diagonal, double refinement)
      : diagonal_(diagonal), deflection_(kDeflection * diagonal / (refinement * refinement)) {
    BRepTools::Clean(shape);
    IMeshTools_Parameters parameters;
    parameters.Deflection = deflection_;
    parameters.Angle = parameters.AngleInterior = kAngle / refinement;
    parameters.InParallel = false;
    const BRepMesh_IncrementalMesh mesher(shape, parameters);
    TopTools_IndexedMapOfShape all;
    TopExp::MapShapes(shape, TopAbs_FACE, all);
    faces = all.Extent();
    for (int i = 1; i <= faces; ++i) {
      const std::size_t first = mesh.faces.size();
      append(TopoDS::Face(all(i)));
      if (!covers(all(i), std::span(mesh.faces).subspan(first))) ++failed;
    }
  }

  RawMesh mesh;
  int faces = 0;
  int failed = 0;

 private:
  void append(const TopoDS_Face& face) {
    TopLoc_Location location;
    const Handle(Poly_Triangulation) triangles = BRep_Tool::Triangulation(face, location);
    if (triangles.IsNull()) return;
    mesh.check_room_for(triangles->NbTriangles());
    const auto before = static_cast<std::uint32_t>(mesh.vertices.size() - 1);  // It counts from 1.
    for (int i = 1; i <= triangles->NbNodes(); ++i) {
      const gp_Pnt point = triangles->Node(i).Transformed(location);
      mesh.vertices.push_back({point.X(), point.Y(), point.Z()});
    }
    const bool is_reversed =
        (face.Orientation() == TopAbs_REVERSED) != location.Transformation().IsNegative();
    for (int i = 1; i <= triangles->NbTriangles(); ++i) {
      const Poly_Triangle& corners = triangles->Triangle(i);
      mesh.faces.push_back({before + corners(1), before + corners(is_reversed ? 3 : 2),
                            before + corners(is_reversed ? 2 : 3)});
    }
  }

  // The mesher may give only a piece of a face and still report success, so areas are compared.
  [[nodiscard]] bool covers(const TopoDS_Shape& face,
                            std::span<const kernels::Face> triangles) const {
    const auto point = [&](std::uint32_t i) {
      return gp_XYZ(mesh.vertices[i][0], mesh.vertices[i][1], mesh.vertices[i][2]);
    };
    double area = 0;
    Bnd_Box box;
    for (const auto [a, b, c] : triangles) {
      area += (point(b) - point(a)).Crossed(point(c) - point(a)).Modulus() / 2;
      for (const std::uint32_t corner : {a, b, c}) box.Add(gp_Pnt(point(corner)));
    }
    // Chords shave a strip off the outline, which may be most of a narrow face.
    const double shaved = std::sqrt(box.SquareExtent()) * deflection_;
    const auto agrees = [&](const GProp_GProps& exact) {
      constexpr double kShare = 0.1;
      return std::abs(std::abs(exact.Mass()) - area) <=
             kShare * area + shaved + kNoArea * diagonal_ * diagonal_;
    };
    GProp_GProps quick;
    BRepGProp::SurfaceProperties(face, quick);
    if (agrees(quick)) return true;
    GProp_GProps careful;
    BRepGProp::SurfaceProperties(face, careful, 1e-3);
    return agrees(careful);
  }

  double diagonal_, deflection_;
};

}  // namespace

void require_all_faces(int failed, int all) {
  if (failed > 0) throw DataError(fmt::format("{} of its {} faces cannot be meshed", failed, all));
}

RawMesh mesh_body(TopoDS_Shape shape) {
  const double diagonal = diagonal_of(shape);
  if (diagonal == 0) throw DataError("its faces have no bounds, and cannot be meshed");
  if (!is_one_piece(shape)) shape = sewn(shape, diagonal);
  Meshing first(shape, diagonal, 1);
  if (first.failed == 0) return std::move(first.mesh);
  // A face mostly fails because it closes on itself or ends in a point, or because the chords of
  // two of its edges cross, which other chords do not.
  const TopoDS_Shape split = with_closed_faces_split(shape);
  for (const double refinement : {1.0, 1.4, 0.7, 2.0}) {
    for (const bool is_split : {false, true}) {
      if (is_split ? split.IsSame(shape) : refinement == 1) continue;
      Meshing again(is_split ? split : shape, diagonal, refinement);
      if (again.failed == 0) return std::move(again.mesh);
    }
  }
  Meshing as_splines(BRepBuilderAPI_NurbsConvert(shape).Shape(), diagonal, 1);
  require_all_faces(std::min(first.failed, as_splines.failed), first.faces);
  return std::move(as_splines.mesh);
}

}  // namespace shapedex::occt
