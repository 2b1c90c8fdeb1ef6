#include "host/mesh/formats.h"

#include <algorithm>

#include "host/io/text.h"
#include "host/mesh/model_file.h"

namespace shapedex {
namespace {

constexpr Format kFormats[] = {
    {".off .coff .noff .cnoff ", "OFF", Reader::kOff},
    {".stl .stla .stlb ", "STL", Reader::kStl},
    {".obj ", "OBJ", Reader::kObj},
    {".ply ", "PLY", Reader::kPly},
    {".pcd ", "PCD", Reader::kPcd},
    {".xyzn .xyzrgb ", "XYZ", Reader::kXyz},
    {".xyz .pts .asc ", "XYZ", Reader::kXyz, true},
    {".glb .gltf .vrm ", "glTF", Reader::kGltf},
    {".3mf ", "3MF", Reader::k3mf},
    {".amf ", "AMF", Reader::kAmf},
    {".drc ", "Draco", Reader::kDraco},
    {".fbx .dae .zae .3ds .dxf .ifc .ifczip .x3d .blend .lwo .lxo .lws .x .ac .ac3d .ase .b3d .cob "
     ".hmp .iqm .md2 .md3 .md5mesh .mdc .mdl .ms3d .ndo .nff .enff .ogex .pmx .q3o "
     ".q3s .sib .smd .ter .xgl .zgl ",
     "Assimp", Reader::kAssimp},
    {".3d .acc .mesh .raw .uc .xml ", "Assimp", Reader::kAssimp, true},
    {".step .stp .stpz ", "STEP", Reader::kStep},
    {".iges .igs ", "IGES", Reader::kIges},

    {".sldprt .sldasm ", "a SolidWorks CAD model", Reader::kNone},
    {".ipt .iam ", "an Inventor CAD model", Reader::kNone},
    {".catpart .catproduct .3dxml ", "a CATIA CAD model", Reader::kNone},
    {".x_t .x_b ", "a Parasolid CAD model", Reader::kNone},
    {".f3d .f3z ", "a Fusion CAD model", Reader::kNone},
    {".fcstd .brep ", "a FreeCAD or Open CASCADE model", Reader::kNone},
    {".3dm ", "a Rhino model", Reader::kNone},
    {".jt ", "a JT CAD model", Reader::kNone},
    {".dwg ", "an AutoCAD DWG drawing", Reader::kNone},
    {".rvt .rfa ", "a Revit model", Reader::kNone},
    {".skp ", "a SketchUp model", Reader::kNone},
    {".max ", "a 3ds Max scene", Reader::kNone},
    {".c4d ", "a Cinema 4D scene", Reader::kNone},
    {".ma .mb ", "a Maya scene", Reader::kNone},
    {".usd .usda .usdc .usdz ", "a USD scene", Reader::kNone},
    {".wrl .wrz .vrml .x3dv ", "a VRML scene", Reader::kNone},
    {".x3db ", "a binary X3D scene", Reader::kNone},
    {".u3d ", "a Universal 3D scene", Reader::kNone},
    {".m3d .a3d ", "a Model 3D (M3D) file", Reader::kNone},
    {".irr .irrmesh ", "an Irrlicht scene", Reader::kNone},
    {".vtk .vtp .vtu ", "a VTK data set", Reader::kNone},
    {".las .laz .e57 .ptx .splat ", "a point cloud", Reader::kNone},
    {".bvh .csm ", "motion capture data", Reader::kNone},
};

constexpr std::string_view kCompressors = ".gz .bz2 .xz .zst ";

// Finder's resource forks carry the names of the files they belong to.
bool is_resource_fork(std::string_view name) {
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
  if (has_ending(name, ".zip .7z .rar .tar .tgz .tbz .tbz2 .txz .tzst "))
    return Packing::kManyFiles;
  if (!has_ending(name, kCompressors)) return Packing::kNone;
  return ending_of(without_ending(name)) == ".tar" ? Packing::kManyFiles : Packing::kSingleFile;
}

int reading_revision(std::string_view name) { return has_ending(name, ".3mf .amf ") ? 1 : 0; }

FileKind kind_of(std::string_view name) {
  if (is_resource_fork(name) || base_name(name) == "configure.ac") return FileKind::kOther;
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
