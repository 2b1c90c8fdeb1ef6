// The 3D Manufacturing Format: its core, and the production extension, by which slicers keep each
// object in a part of its own. Supports and slicers' modifier volumes are not part of the shape.
#include <fmt/core.h>

#include <map>
#include <set>
#include <utility>

#include "host/io/text.h"
#include "host/mesh/bulk/tokenizer.h"
#include "host/mesh/packed/unpacker.h"
#include "host/mesh/readers.h"
#include "host/mesh/scenes/scene.h"
#include "host/mesh/scenes/uri.h"
#include "host/mesh/xml/3mf_package.h"
#include "host/mesh/xml/units.h"
#include "host/mesh/xml/xml_reader.h"

namespace shapedex {
namespace {

// Part names are URIs, and compare in any letter case.
std::string part_key(std::string_view name) {
  return ascii_lower(plain_member_path(percent_decoded(name)));
}

void check_required_extensions(const XmlTag& model) {
  for (Tokenizer prefixes(model.find("requiredextensions").value_or("")); prefixes.find_word();) {
    const std::string_view uri = model.text(prefixes.word());
    if (uri.find("/production/") == uri.npos && uri.find("/material/") == uri.npos) {
      throw DataError(fmt::format("it requires the 3MF extension {}, which cannot be read", uri));
    }
  }
}

// 3MF multiplies row vectors, so its rows are the columns here.
Transform transform_of(const XmlTag& tag) {
  Transform transform = Transform::Identity();
  if (!tag.find("transform").value_or("").empty()) {
    tag.read_numbers("transform", {transform.data(), 12});
  }
  return transform;
}

class PackageReader {
 public:
  explicit PackageReader(const Package& package) : package_(package) {}

  RawMesh read() && {
    read_parts({"_rels/.rels", "metadata/slic3r_pe_model.config", "metadata/model_settings.config"},
               [&](const XmlTag& tag) { note_metadata(tag); });
    if (root_part_.empty()) throw DataError("its _rels/.rels names no 3D model");
    // Only the root part may refer to others.
    const auto open = [&](const XmlTag& tag) { open_model_tag(tag); };
    read_parts({root_part_}, open);
    std::set<std::string> others;
    for (const auto& [id, object] : objects_) others.insert(id.first);
    others.erase(root_part_);
    if (!others.empty()) read_parts(others, open);

    if (!metres_.contains(root_part_)) throw DataError("it lacks the model " + root_part_);
    for (const auto& [id, object] : objects_) {
      if (object.is_defined) continue;
      throw DataError(fmt::format("object {} of {} is used but missing", id.second, id.first));
    }
    for (const Reference& reference : references_) {
      const double scale = metres_.at(reference.to_part) / metres_.at(reference.from_part);
      scene_.place(reference.parent, reference.child, reference.transform * Eigen::Scaling(scale));
    }
    RawMesh mesh = std::move(scene_).flatten();
    mesh.metres_per_unit = metres_.at(root_part_);
    return mesh;
  }

 private:
  struct Object {
    Scene::Node node;
    bool is_defined = false;
  };

  // Placed once the units of both parts are known.
  struct Reference {
    Scene::Node parent;
    Scene::Node child;
    Transform transform;
    std::string from_part;
    std::string to_part;
  };

  // Triangles `first` to `last` of an object of the root part.
  struct Volume {
    std::uint32_t object = 0;
    std::uint32_t first = 0;
    std::uint32_t last = 0;
  };

  void read_parts(std::set<std::string> keys, const std::function<void(const XmlTag&)>& open) {
    package_([&](const std::string& path, const auto& read) {
      part_ = part_key(path);
      if (keys.erase(part_) == 0) return;
      XmlReader xml(path, {open, [&](std::string_view name) { close_model_tag(name); }});
      read([&](std::string_view piece) { xml.feed(piece, false); });
      xml.feed({}, true);
    });
  }

  // PrusaSlicer stores modifiers and support blockers as further triangles of their object, and
  // Bambu Studio and OrcaSlicer as further components.
  void note_metadata(const XmlTag& tag) {
    if (tag.name() == "Relationship" && tag.text("Type").ends_with("/3dmodel")) {
      root_part_ = part_key(tag.text("Target"));
    } else if (tag.name() == "object") {
      volume_.object = tag.whole("id");
    } else if (tag.name() == "part" &&
               tag.find("subtype").value_or("normal_part") != "normal_part") {
      modifier_components_.emplace(volume_.object, tag.whole("id"));
    } else if (tag.name() == "volume" && tag.find("firstid")) {
      volume_ = {volume_.object, tag.whole("firstid"), tag.whole("lastid")};
    } else if (tag.name() == "metadata" && tag.find("key") == "volume_type" &&
               tag.find("value") != "ModelPart") {
      modifiers_[volume_.object][volume_.first] = volume_.last;
    }
  }

  Object& object(const std::string& part, std::uint32_t id) {
    const auto [found, is_new] = objects_.try_emplace({part, id});
    if (is_new) found->second.node = scene_.add_group();
    return found->second;
  }

  void open_model_tag(const XmlTag& tag) {
    const std::string_view name = tag.name();
    if (mesh_ && name == "triangle") {
      add_triangle({tag.whole("v1"), tag.whole("v2"), tag.whole("v3")});
    } else if (mesh_ && name == "vertex") {
      Vertex& vertex = mesh_->vertices.emplace_back();
      for (int axis = 0; axis < 3; ++axis) tag.read_numbers({&"xyz"[axis], 1}, {&vertex[axis], 1});
    } else if (name == "model") {
      check_required_extensions(tag);
      metres_[part_] = metres_in(tag.find("unit").value_or("millimeter"));
    } else if (!metres_.contains(part_)) {
      throw DataError("it is no 3MF model");
    } else if (name == "object") {
      open_object(tag);
    } else if (name == "mesh" && shape_) {
      mesh_.emplace();
      triangles_seen_ = 0;
    } else if (name == "component" && shape_) {
      const bool is_modifier =
          part_ == root_part_ && modifier_components_.contains({object_id_, tag.whole("objectid")});
      if (!is_modifier) refer(*shape_, tag);
    } else if (name == "item" && part_ == root_part_) {
      refer(Scene::kRoot, tag);
    } else if (name == "beamlattice" || name == "booleanshape" || name == "displacementmesh" ||
               name == "levelset") {
      throw DataError(fmt::format("3MF's <{}> cannot be read", name));
    }
  }

  void open_object(const XmlTag& tag) {
    const std::uint32_t id = object_id_ = tag.whole("id");
    Object& opened = object(part_, id);
    if (std::exchange(opened.is_defined, true)) {
      throw DataError(fmt::format("object {} is defined twice", id));
    }
    const std::string_view type = tag.find("type").value_or("model");
    const bool is_shape = type != "other" && !type.ends_with("support");
    shape_ = is_shape ? std::optional(opened.node) : std::nullopt;
    mesh_.reset();
    left_out_ = part_ == root_part_ ? std::move(modifiers_[id]) : Ranges();
  }

  void add_triangle(kernels::Face face) {
    const std::uint32_t number = triangles_seen_++;
    const auto after = left_out_.upper_bound(number);
    if (after != left_out_.begin() && number <= std::prev(after)->second) return;
    mesh_->add_checked(face);
  }

  void refer(Scene::Node parent, const XmlTag& tag) {
    const std::string part = tag.find("path") ? part_key(tag.text("path")) : part_;
    references_.push_back(
        {parent, object(part, tag.whole("objectid")).node, transform_of(tag), part_, part});
  }

  void close_model_tag(std::string_view name) {
    if (name == "mesh" && mesh_) scene_.place(*shape_, scene_.add_mesh(std::move(*mesh_)));
    if (name == "mesh" || name == "object") mesh_.reset();
    if (name == "object") shape_.reset();
  }

  using Ranges = std::map<std::uint32_t, std::uint32_t>;

  const Package& package_;
  Scene scene_;
  std::string root_part_;
  std::map<std::string, double> metres_;
  std::map<std::pair<std::string, std::uint32_t>, Object> objects_;
  std::vector<Reference> references_;
  std::map<std::uint32_t, Ranges> modifiers_;
  std::set<std::pair<std::uint32_t, std::uint32_t>> modifier_components_;

  // Where the reading is.
  std::string part_;
  Volume volume_;
  std::uint32_t object_id_ = 0;
  std::optional<Scene::Node> shape_;
  std::optional<RawMesh> mesh_;
  Ranges left_out_;
  std::uint32_t triangles_seen_ = 0;
};

}  // namespace

RawMesh read_3mf_package(const Package& package) { return PackageReader(package).read(); }

RawMesh read_3mf(std::string_view bytes) {
  return read_3mf_package([bytes](const PartVisitor& visit) {
    Unpacker zip(ByteSource::of_view(bytes), ".zip");
    while (const auto entry = zip.next()) {
      visit(entry->path, [&](const PieceSink& take) { zip.read(take); });
    }
  });
}

}  // namespace shapedex
