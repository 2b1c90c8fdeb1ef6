#include "host/mesh/cad/step.h"

#include <fmt/core.h>

#include <map>

#include "host/io/hash.h"
#include "host/mesh/cad/step_products.h"
#include "host/mesh/cad/step_triangles.h"
#include "host/mesh/formats.h"
#include "host/mesh/packed/archive_reader.h"
#include "shapedex/error.h"

namespace shapedex::step {
namespace {

// Each open file holds its text.
constexpr int kMostNestedFiles = 32;

bool is_step(std::string_view name) {
  return format_of(name) != nullptr && format_of(name)->reader == Reader::kStep;
}

// Puts a file's products into a scene, and those of the files that it refers to.
class SceneBuilder {
 public:
  SceneBuilder(const ModelFile& model, const BodyMesher& mesh_body)
      : model_(model), mesh_body_(mesh_body) {}

  RawMesh build() && {
    add_file(Scene::kRoot, model_.bytes, "", 0);
    RawMesh mesh = std::move(scene_).flatten();
    mesh.metres_per_unit = declared_unit_ / 1000;
    return mesh;
  }

 private:
  // The scene is in the first file's unit.
  [[nodiscard]] double from_millimetres() const {
    return declared_unit_ > 0 ? 1 / declared_unit_ : 1;
  }

  void add_file(Scene::Node top, std::string_view bytes, const std::string& folder, int depth) {
    const Exchange file(bytes);
    const Products products = products_of(file);
    if (depth == 0) declared_unit_ = products.millimetres_per_unit;
    if (products.has_curves) scene_.note_lines();
    std::vector<Scene::Node> nodes(products.all.size());
    for (Scene::Node& node : nodes) node = scene_.add_group();
    require_no_cycle(products.all);
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const Product& product = products.all[i];
      if (product.is_root) scene_.place(top, nodes[i]);
      for (const Body& body : product.bodies) {
        const bool has_own_name = product.bodies.size() > 1 && !body.name.empty();
        add_body(nodes[i], file, body, has_own_name ? body.name : product.name);
      }
      for (const Instance& instance : product.instances) {
        Transform transform = instance.transform;
        transform.translation() *= from_millimetres();
        scene_.place(nodes[i], nodes[instance.product], transform);
      }
      if (!product.file.empty()) scene_.place(nodes[i], other_file(folder + product.file, depth));
    }
  }

  // Products that only hold each other are under no root, so the scene would never see them.
  static void require_no_cycle(const std::vector<Product>& products) {
    std::vector<std::size_t> uses(products.size()), free;
    for (std::size_t i = 0; i < products.size(); ++i) {
      if (products[i].is_root) free.push_back(i);
      for (const Instance& instance : products[i].instances) ++uses[instance.product];
    }
    for (std::size_t i = 0; i < free.size(); ++i) {
      for (const Instance& instance : products[free[i]].instances) {
        if (--uses[instance.product] == 0) free.push_back(instance.product);
      }
    }
    if (free.size() < products.size()) throw DataError("one of its assemblies contains itself");
  }

  Scene::Node other_file(const std::string& path, int depth) {
    if (const auto known = files_.find(path); known != files_.end()) return known->second;
    if (!is_step(path))
      throw DataError(fmt::format("one of its parts is in {}, which cannot be read as STEP", path));
    if (depth == kMostNestedFiles)
      throw DataError(fmt::format("its files are nested over {} deep, the limit", depth));
    const Scene::Node node = files_[path] = scene_.add_group();
    std::string bytes = model_.read_companion(path).bytes;
    try {
      unpack(bytes);
      add_file(node, bytes, path.substr(0, path.rfind('/') + 1), depth + 1);
    } catch (const DataError& error) {
      throw DataError(fmt::format("{}: {}", path, error.what()));
    }
    return node;
  }

  void add_body(Scene::Node product, const Exchange& file, const Body& body,
                const std::string& name) try {
    RawMesh mesh;
    double scale = from_millimetres();
    if (body.is_tessellated) {
      mesh = triangles_of(file, body.items);
      scale = body.millimetres_per_unit / (declared_unit_ > 0 ? declared_unit_ : 1);
    } else {
      const std::string text = file.extract(body.items, body.context);
      const auto [place, is_new] = meshes_.try_emplace(content_hash(text));
      if (is_new) place->second = mesh_body_(text);
      mesh = place->second;
    }
    for (Vertex& vertex : mesh.vertices) Eigen::Vector3d::Map(vertex.data()) *= scale;
    if (mesh.faces.empty()) return scene_.note_lines();
    const Scene::Node node = scene_.add_mesh(std::move(mesh));
    scene_.mark_object(node, name);
    scene_.place(product, node);
  } catch (const DataError& error) {
    throw DataError(fmt::format("body #{}{}: {}", body.items[0],
                                name.empty() ? "" : " (" + name + ")", error.what()));
  }

  const ModelFile& model_;
  const BodyMesher& mesh_body_;
  Scene scene_;
  double declared_unit_ = 0;
  std::map<std::string, Scene::Node> files_;
  std::map<ContentHash, RawMesh> meshes_;
};

}  // namespace

void unpack(std::string& bytes) {
  const bool is_zip = bytes.starts_with("PK\x03\x04");
  if (!is_zip && !bytes.starts_with("\x1F\x8B")) return;
  std::optional<std::string> text;
  {
    ArchiveReader archive(ByteSource::of_view(bytes), is_zip ? "model.zip" : "model.step.gz");
    while (const auto entry = archive.next()) {
      const bool is_model = is_step(entry->path) && kind_of(entry->path) == FileKind::kMesh;
      if (!is_model && base_name(entry->path) != "ISO-10303.p21") continue;
      if (text) throw DataError("it is a zip of several STEP files; add .zip to its name");
      text = archive.read_all();
    }
  }
  if (!text) throw DataError("it is a zip that holds no STEP file");
  bytes = std::move(*text);
}

RawMesh read(const ModelFile& file, const BodyMesher& mesh_body) {
  return SceneBuilder(file, mesh_body).build();
}

}  // namespace shapedex::step
