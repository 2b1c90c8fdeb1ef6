#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <BRep_Builder.hxx>
#include <IGESBasic_Group.hxx>
#include <IGESBasic_SingularSubfigure.hxx>
#include <IGESBasic_SubfigureDef.hxx>
#include <IGESControl_Reader.hxx>
#include <IGESData_IGESModel.hxx>
#include <IGESGeom_TransformationMatrix.hxx>
#include <IGESSolid_SolidAssembly.hxx>
#include <IGESSolid_SolidInstance.hxx>
#include <IGESToBRep.hxx>
#include <Interface_EntityIterator.hxx>
#include <Interface_Graph.hxx>
#include <Interface_ShareFlags.hxx>
#include <TopExp.hxx>
#include <TopoDS_Compound.hxx>
#include <TransferBRep.hxx>
#include <XSControl_TransferReader.hxx>
#include <XSControl_WorkSession.hxx>
#include <gp_GTrsf.hxx>
#include <map>
#include <set>

#include "host/io/file.h"
#include "host/io/text.h"
#include "host/mesh/cad/occt/importers.h"
#include "host/mesh/scenes/scene.h"
#include "shapedex/error.h"

namespace shapedex::occt {
namespace {

using IgesEntity = Handle(IGESData_IGESEntity);

constexpr int kSolidType = 186;
constexpr int kFaceType = 510;
constexpr int kShellType = 514;

// Each line has its section's letter in column 73, and the last section is T.
void require_whole_iges(std::string_view text) {
  constexpr std::size_t kColumn = 72;
  const char first = text.size() > kColumn ? text[kColumn] : ' ';
  if (first == 'B' || first == 'C')
    throw DataError("it is binary or compressed IGES, which cannot be read");
  if (first != 'S' && first != 'G')
    throw DataError("its first line has no S in column 73, as that of an IGES file has");
  text = text.substr(0, text.find_last_not_of(std::string_view(" \r\n\x1A\0", 5)) + 1);
  if (text.size() < 80 || text[text.size() - 8] != 'T') throw DataError("the file is truncated");
}

// The IGES translator reads only from a path.
void load(IGESControl_Reader& reader, std::string_view bytes) {
  const int descriptor = memfd_create("iges", 0);
  if (descriptor < 0) throw std::bad_alloc();
  const File file(fmt::format("/proc/self/fd/{}", descriptor), O_RDWR);
  close(descriptor);
  file.write_at(0, std::as_bytes(std::span(bytes)));
  const std::string path = fmt::format("/proc/self/fd/{}", file.descriptor());
  if (reader.ReadFile(path.c_str()) != IFSelect_RetDone) throw DataError("its lines are malformed");
}

std::string text_of(const Handle(TCollection_HAsciiString) & text) {
  return text.IsNull() ? "" : std::string(trimmed(text->ToCString()));
}

Transform transform_of(const gp_GTrsf& matrix) {
  Transform transform;
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 4; ++column)
      transform(row, column) = matrix.Value(row + 1, column + 1);
  }
  return transform;
}

// Follows subfigures and groups itself, so that what is placed many times is translated once.
class IgesReader {
 public:
  explicit IgesReader(std::string_view bytes) {
    require_whole_iges(bytes);
    load(reader_, bytes);
    unit_ = reader_.IGESModel()->GlobalSection().UnitValue();
  }

  RawMesh read() && {
    const Interface_ShareFlags flags(reader_.WS()->Graph());
    std::vector<IgesEntity> roots;
    for (int i = 1; i <= flags.NbRoots(); ++i) roots.push_back(IgesEntity::DownCast(flags.Root(i)));
    fill(Scene::kRoot, roots, "", 0);
    RawMesh mesh = std::move(scene_).flatten();
    mesh.metres_per_unit = unit_ / 1000;
    return mesh;
  }

 private:
  // What a subfigure, or the file, holds directly.
  struct Contents {
    Scene::Node node;
    std::string name;
    TopoDS_Compound surfaces;
    std::set<int> seen;  // An entity may be in several groups.
  };

  void fill(Scene::Node node, const std::vector<IgesEntity>& entities, const std::string& name,
            std::size_t depth) {
    Contents contents{node, name, {}, {}};
    BRep_Builder().MakeCompound(contents.surfaces);
    for (const IgesEntity& entity : entities) add(entity, contents, depth);
    if (contents.surfaces.NbChildren() > 0) add_body(contents.surfaces, node, name);
  }

  // `key` is the entity that several instances refer to.
  Scene::Node node_of(const IgesEntity& key, const std::vector<IgesEntity>& entities,
                      const std::string& name, std::size_t depth) {
    const int number = reader_.Model()->Number(key);
    if (const auto known = nodes_.find(number); known != nodes_.end()) return known->second;
    const Scene::Node node = nodes_[number] = scene_.add_group();
    fill(node, entities, name, depth + 1);
    return node;
  }

  void add(const IgesEntity& entity, Contents& contents, std::size_t depth) {
    if (depth > kMaxNesting)
      throw DataError(fmt::format("its groups are nested over {} deep, the limit", kMaxNesting));
    if (entity.IsNull() || entity->BlankStatus() != 0) return;  // Hidden, as construction is.
    if (!contents.seen.insert(reader_.Model()->Number(entity)).second) return;
    const auto place = [&](Scene::Node node, const Transform& inner) {
      scene_.place(contents.node, node, transform_of(entity->CompoundLocation()) * inner);
    };
    if (const auto copy = Handle(IGESBasic_SingularSubfigure)::DownCast(entity)) {
      const Handle(IGESBasic_SubfigureDef) figure = copy->Subfigure();
      if (figure.IsNull()) refuse(entity, "is malformed");
      std::vector<IgesEntity> members;
      for (int i = 1; i <= figure->NbEntities(); ++i)
        members.push_back(figure->AssociatedEntity(i));
      const gp_XYZ shift = copy->Translation();
      Transform inner(Eigen::Translation3d(shift.X(), shift.Y(), shift.Z()));
      if (copy->HasScaleFactor() && copy->ScaleFactor() != 0) inner.scale(copy->ScaleFactor());
      place(node_of(figure, members, text_of(figure->Name()), depth),
            inner * transform_of(figure->CompoundLocation()));
    } else if (const auto group = Handle(IGESBasic_Group)::DownCast(entity)) {
      std::vector<IgesEntity> members;
      for (int i = 1; i <= group->NbEntities(); ++i) members.push_back(group->Entity(i));
      if (entity->HasTransf())
        return place(node_of(entity, members, contents.name, depth), Transform::Identity());
      for (const IgesEntity& member : members) add(member, contents, depth + 1);
    } else if (const auto solid = Handle(IGESSolid_SolidInstance)::DownCast(entity)) {
      place(node_of(solid->Entity(), {solid->Entity()}, "", depth), Transform::Identity());
    } else if (const auto assembly = Handle(IGESSolid_SolidAssembly)::DownCast(entity)) {
      for (int i = 1; i <= assembly->NbItems(); ++i) {
        const auto matrix = assembly->TransfMatrix(i);
        place(node_of(assembly->Item(i), {assembly->Item(i)}, "", depth),
              transform_of(matrix.IsNull() ? gp_GTrsf() : matrix->Value()));
      }
    } else {
      add_geometry(entity, contents);
    }
  }

  void add_geometry(const IgesEntity& entity, Contents& contents) {
    const int type = entity->TypeNumber();
    if (IGESToBRep::IsTopoCurve(entity)) return scene_.note_lines();
    const bool is_constructive = (type >= 150 && type <= 184) || type == 412 || type == 414;
    if (is_constructive) refuse(entity, "is of a type that cannot be read");
    const bool is_unbounded =
        (type == 108 && entity->FormNumber() == 0) || (type >= 190 && type <= 194);
    const bool is_topology = type == kSolidType || type == kShellType || type == kFaceType;
    if (is_unbounded || (!is_topology && !IGESToBRep::IsTopoSurface(entity))) {
      if (!is_unbounded && (type == 128 || type == 143 || type == 144))
        refuse(entity, "is malformed");
      return;
    }
    reader_.ClearShapes();
    if (!reader_.TransferEntity(entity)) refuse(entity, "has faces that cannot be meshed");
    const TopoDS_Shape shape = reader_.OneShape();
    TopTools_IndexedMapOfShape faces;
    TopExp::MapShapes(shape, TopAbs_FACE, faces);
    if (faces.Extent() < faces_in(entity)) refuse(entity, "has faces that cannot be meshed");
    if (type != kSolidType) return BRep_Builder().Add(contents.surfaces, shape);
    const std::string name = entity->HasName() ? text_of(entity->NameValue()) : "";
    add_body(shape, contents.node, contents.name.empty() ? name : contents.name);
  }

  // The translator goes on without a face that it cannot make.
  int faces_in(const IgesEntity& entity) const {
    if (entity->TypeNumber() != kSolidType && entity->TypeNumber() != kShellType) return 1;
    int faces = 0;
    for (auto members = reader_.WS()->Graph().Shareds(entity); members.More(); members.Next()) {
      const IgesEntity member = IgesEntity::DownCast(members.Value());
      const int wanted = entity->TypeNumber() == kSolidType ? kShellType : kFaceType;
      if (member->TypeNumber() == wanted) faces += faces_in(member);
    }
    return faces;
  }

  void add_body(const TopoDS_Shape& shape, Scene::Node parent, const std::string& name) try {
    RawMesh mesh = mesh_body(shape);
    for (Vertex& vertex : mesh.vertices) Eigen::Vector3d::Map(vertex.data()) /= unit_;
    const Scene::Node node = scene_.add_mesh(std::move(mesh));
    scene_.mark_object(node, name);
    scene_.place(parent, node);
  } catch (const DataError& error) {
    throw DataError((name.empty() ? "" : name + ": ") + error.what());
  }

  [[noreturn]] void refuse(const IgesEntity& entity, std::string_view why) const {
    throw DataError(fmt::format("entity D{}, of type {}, {}", reader_.IGESModel()->DNum(entity),
                                entity->TypeNumber(), why));
  }

  IGESControl_Reader reader_;
  double unit_ = 1;  // In millimetres, which the translator's shapes are in.
  Scene scene_;
  std::map<int, Scene::Node> nodes_;
};

}  // namespace

RawMesh read_iges(std::string_view bytes) { return IgesReader(bytes).read(); }

}  // namespace shapedex::occt
