// Where Assimp would fail over something beside the shape, or quietly give another shape.
#include <fmt/core.h>

#include <algorithm>

#include "host/io/text.h"
#include "host/mesh/bulk/tokenizer.h"
#include "host/mesh/flaws.h"
#include "host/mesh/formats.h"
#include "host/mesh/worker/importers.h"
#include "host/mesh/xml/xml_reader.h"

namespace shapedex {
namespace {

bool has_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::any_of(parts.begin(), parts.end(),
                     [&](auto part) { return text.find(part) != text.npos; });
}

// A colour or an animation that Assimp cannot parse would fail the whole file.
void repair_collada(std::string& text) {
  for (const std::string library :
       {"library_animation_clips", "library_animations", "library_effects", "library_images"}) {
    const std::string closing = "</" + library + ">";
    const std::size_t begin = text.find("<" + library + ">");
    const std::size_t end = text.find(closing, begin);
    if (end != std::string::npos) text.erase(begin, end + closing.size() - begin);
  }
  if (has_any(text, {"<ph>"})) throw DataError("COLLADA polygons with holes (<ph>) cannot be read");
}

// Assimp passes over units, and takes damaged XML for an empty scene.
double check_x3d(std::string_view text) {
  double metres = 1;
  const auto open = [&](const XmlTag& tag) {
    if (tag.name == "unit" && tag.find("category") == "length") {
      tag.read_numbers("conversionFactor", {&metres, 1});
    } else if (tag.name.starts_with("Nurbs") && tag.name.ends_with("Surface")) {
      throw DataError("NURBS surfaces cannot be read");
    }
  };
  XmlReader("", {open}).feed(text, true);
  return metres;
}

// Assimp misplaces a block that is scaled, turned or repeated.
bool misplaces_insert(std::string_view code, std::string_view value) {
  const bool is_scale = code == "41" || code == "42" || code == "43" || code == "230";
  const bool is_count = code == "70" || code == "71";
  if (!is_scale && !is_count && code != "50") return false;
  const double number = Tokenizer(value).number();
  return is_count ? number > 1 : number != (is_scale ? 1 : 0);
}

// DXF is pairs of lines: a group code and its value.
double check_dxf(std::string_view text) {
  if (text.starts_with("AutoCAD Binary DXF")) throw DataError("binary DXF cannot be read");
  constexpr std::string_view kUnread[] = {"3DSOLID",         "BODY",        "MESH",
                                          "REGION",          "SURFACE",     "EXTRUDEDSURFACE",
                                          "LOFTEDSURFACE",   "NURBSURFACE", "PLANESURFACE",
                                          "REVOLVEDSURFACE", "SWEPTSURFACE"};
  constexpr double kInsertionUnits[] = {0, 0.0254, 0.3048, 1609.344, 1e-3, 1e-2, 1, 1e3};
  double metres = 0;
  std::string refusal;  // It matters only if this is more than a drawing.
  bool has_lines = false;
  bool has_surface = false;
  std::string_view subject;  // An entity, or a variable of the header.
  while (!text.empty() && subject != "EOF") {
    const std::string_view code = trimmed(take_line(text));
    const std::string_view value = trimmed(take_line(text));
    if (code == "0" || code == "9") {
      subject = value;
      const bool is_unread = std::count(kUnread, std::end(kUnread), subject) > 0;
      if (is_unread) refusal = fmt::format("DXF's {} entities cannot be read", subject);
      has_surface |= subject == "3DFACE" || (is_unread && subject != "REGION");
      has_lines |= subject.ends_with("LINE") || subject == "ARC" || subject == "CIRCLE" ||
                   subject == "ELLIPSE" || subject == "HATCH" || subject.ends_with("TEXT");
    } else if (subject == "POLYLINE" && code == "70") {
      constexpr std::uint32_t kMeshFlags = 16 | 64;
      has_surface |= (Tokenizer(value).count() & kMeshFlags) != 0;
    } else if (subject == "INSERT" && misplaces_insert(code, value)) {
      refusal = "DXF blocks that are scaled, turned or repeated cannot be read; explode them";
    } else if (subject == "$INSUNITS" && value.size() == 1 && value[0] >= '0' && value[0] <= '7') {
      metres = kInsertionUnits[value[0] - '0'];
    }
  }
  if (subject != "EOF" && subject != "ENDSEC")
    throw DataError("the DXF has no end (is it truncated?)");
  if (has_lines && !has_surface) refuse_drawing();
  if (!refusal.empty()) throw DataError(refusal);
  return metres;
}

}  // namespace

double repair_for_assimp(std::string_view name, std::string& bytes) {
  if (has_ending(name, ".dae ")) repair_collada(bytes);
  if (has_ending(name, ".x3d ")) return check_x3d(bytes);
  if (has_ending(name, ".dxf ")) return check_dxf(bytes);
  // These are in metres, or Assimp converts them.
  return has_ending(name, ".dae .zae .gltf .glb .ifc .ifczip .lwo .lxo .lws ") ? 1 : 0;
}

bool warns_of_lost_shape(std::string_view warning) {
  if (has_any(warning, {"Couldn't find a handler for modifier"})) {  // Blender's.
    return !has_any(warning, {"Armature", "Collision", "EdgeSplit", "Particle", "Triangulate"});
  }
  if (has_any(warning, {"skipping unknown IfcGeometricRepresentationItem"})) {  // Often a line.
    return has_any(ascii_lower(warning), {"brep", "faceset", "solid", "surface"});
  }
  return has_any(warning, {"INSERT within a BLOCK", "Encountered unsupported ID: ", "(METABALL)",
                           "skipping unknown IfcSweptAreaSolid", "skipping unknown IfcProfileDef",
                           "skipping unknown IfcParameterizedProfileDef"});
}

}  // namespace shapedex
