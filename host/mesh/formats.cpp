#include "host/mesh/formats.h"

#include <algorithm>

#include "host/io/text.h"
#include "host/mesh/model_file.h"

namespace shapedex {
namespace {

constexpr Format kFormats[] = {
    {".off .coff .noff .cnoff ", Reader::kOff, "OFF"},
    {".stl .stla .stlb ", Reader::kStl, "STL"},
    {".obj ", Reader::kObj, "OBJ"},
    {".ply ", Reader::kPly, "PLY"},
    {".glb .gltf .vrm ", Reader::kGltf, "glTF"},
    {".3mf ", Reader::k3mf, "3MF"},
    {".amf ", Reader::kAmf, "AMF"},
    {".drc ", Reader::kDraco, "Draco"},
    {".fbx .dae .zae .3ds .dxf .ifc .ifczip .x3d .blend .lwo .lxo .lws .x .ac .ac3d .ase .b3d .cob "
     ".hmp .iqm .md2 .md3 .md5mesh .mdc .mdl .ms3d .ndo .nff .enff .ogex .pmx .q3o "
     ".q3s .sib .smd .ter .xgl .zgl ",
     Reader::kAssimp, "Assimp"},
    {".3d .acc .mesh .raw .uc .xml ", Reader::kAssimp, "Assimp", true},

    {".step .stp .stpz ", Reader::kNone, "a STEP CAD model"},
    {".iges .igs ", Reader::kNone, "an IGES CAD model"},
    {".sldprt .sldasm ", Reader::kNone, "a SolidWorks CAD model"},
    {".ipt .iam ", Reader::kNone, "an Inventor CAD model"},
    {".catpart .catproduct .3dxml ", Reader::kNone, "a CATIA CAD model"},
    {".x_t .x_b ", Reader::kNone, "a Parasolid CAD model"},
    {".f3d .f3z ", Reader::kNone, "a Fusion CAD model"},
    {".fcstd .brep ", Reader::kNone, "a FreeCAD or Open CASCADE model"},
    {".3dm ", Reader::kNone, "a Rhino model"},
    {".jt ", Reader::kNone, "a JT CAD model"},
    {".dwg ", Reader::kNone, "an AutoCAD DWG drawing"},
    {".rvt .rfa ", Reader::kNone, "a Revit model"},
    {".skp ", Reader::kNone, "a SketchUp model"},
    {".max ", Reader::kNone, "a 3ds Max scene"},
    {".c4d ", Reader::kNone, "a Cinema 4D scene"},
    {".ma .mb ", Reader::kNone, "a Maya scene"},
    {".usd .usda .usdc .usdz ", Reader::kNone, "a USD scene"},
    {".wrl .wrz .vrml .x3dv ", Reader::kNone, "a VRML scene"},
    {".x3db ", Reader::kNone, "a binary X3D scene"},
    {".u3d ", Reader::kNone, "a Universal 3D scene"},
    {".m3d .a3d ", Reader::kNone, "a Model 3D (M3D) file"},
    {".irr .irrmesh ", Reader::kNone, "an Irrlicht scene"},
    {".vtk .vtp .vtu ", Reader::kNone, "a VTK data set"},
    {".pcd .las .laz .e57 .xyz .splat ", Reader::kNone, "a point cloud"},
    {".bvh .csm ", Reader::kNone, "motion capture data"},
};

constexpr std::string_view kCompressors = ".gz .bz2 .xz .zst ";

// Finder's resource forks carry the names of the files they belong to.
bool is_litter(std::string_view name) {
  return base_name(name).starts_with("._") || name.starts_with("__MACOSX/") ||
         name.find("/__MACOSX/") != std::string_view::npos;
}

}  // namespace

std::string ending_of(std::string_view name) {
  name = base_name(name);
  return ascii_lower(name.substr(std::min(name.rfind('.'), name.size())));
}

bool has_ending(std::string_view name, std::string_view endings) {
  const std::string ending = ending_of(name);
  return !ending.empty() && endings.find(ending + ' ') != std::string_view::npos;
}

const Format* format_of(std::string_view name) {
  for (const Format& format : kFormats) {
    if (has_ending(name, format.endings)) return &format;
  }
  return nullptr;
}

Packing packing_of(std::string_view name) {
  if (has_ending(name, ".zip .7z .tar .tgz .tbz .tbz2 .txz .tzst ")) return Packing::kManyFiles;
  if (!has_ending(name, kCompressors)) return Packing::kNone;
  return ending_of(without_ending(name)) == ".tar" ? Packing::kManyFiles : Packing::kSingleFile;
}

FileKind kind_of(std::string_view name) {
  if (is_litter(name) || base_name(name) == "configure.ac") return FileKind::kOther;
  const Packing packing = packing_of(name);
  if (packing == Packing::kManyFiles) return FileKind::kArchive;
  if (packing == Packing::kSingleFile) {
    const bool wanted = kind_of(without_ending(name)) != FileKind::kOther;
    return wanted ? FileKind::kArchive : FileKind::kOther;
  }
  const Format* format = format_of(name);
  return format != nullptr && !format->only_by_name ? FileKind::kMesh : FileKind::kOther;
}

}  // namespace shapedex
