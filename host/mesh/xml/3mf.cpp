// The 3D Manufacturing Format: its core, and the production extension, by which slicers keep each
// object in a part of its own. A role belongs to each use of an object, and not to its mesh.
#include <fmt/core.h>

#include <map>
#include <set>
#include <utility>

#include "host/io/text.h"
#include "host/mesh/bulk/tokenizer.h"
#include "host/mesh/formats.h"
#include "host/mesh/packed/archive_reader.h"
#include "host/mesh/readers.h"
#include "host/mesh/references.h"
#include "host/mesh/scenes/scene.h"
#include "host/mesh/xml/slicer_config.h"
#include "host/mesh/xml/xml_reader.h"

namespace shapedex {
namespace {

// Part names are URIs, and compare in any letter case.
std::string part_key(std::string_view name) {
  return ascii_lower(plain_member_path(percent_decoded(name)));
}

void check_required_extensions(const XmlTag& model) {
  for (Tokenizer prefixes(model.find("requiredextensions").value_or("")); prefixes.find_word();) {
    const std::string_view prefix = prefixes.word();
    const std::string_view uri = model.namespaces.uri_of(prefix);
    if (uri.empty()) throw DataError(fmt::format("its extension {} is not declared", prefix));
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

// Cura's settings for a mesh that only steers the printing of others.
bool is_cura_role(std::string_view setting) {
  if (setting.starts_with("cura:")) setting.remove_prefix(5);
  return setting == "anti_overhang_mesh" || setting == "cutting_mesh" || setting == "infill_mesh" ||
         setting == "support_mesh";
}

class PackageReader {
 public:
  explicit PackageReader(const Package& package) : package_(package) {}

  RawMesh read() && {
    read_parts({"_rels/.rels", SlicerConfig::kPrusaPart, SlicerConfig::kBambuPart},
               {[&](const XmlTag& tag) { note_metadata(tag); },
                [&](std::string_view name) { config_.close(name); }});
    if (root_part_.empty()) root_part_ = evident_root_part();
    const XmlReader::Handlers model{[&](const XmlTag& tag) { open(tag); },
                                    [&](std::string_view name) { close(name); },
                                    [&](std::string_view piece) {
                                      if (!setting_.empty()) setting_value_ += piece;
                                    }};
    read_parts({root_part_}, model);
    // Only the root part may refer to others.
    std::set<std::string> others;
    for (const auto& [id, object] : objects_) others.insert(id.first);
    others.erase(root_part_);
    if (!others.empty()) read_parts(others, model);

    if (!metres_.contains(root_part_)) throw DataError("it lacks the model " + root_part_);
    for (const auto& [id, object] : objects_) {
      if (object.is_defined) continue;
      throw DataError(fmt::format("object {} of {} is used but missing", id.second, id.first));
    }
    for (const auto& [id, object] : objects_) {
      place(object.components, object.node, id.first);
      mark_if_part(id, object);
    }
    place(items_, Scene::kRoot, root_part_);
    RawMesh mesh = std::move(scene_).flatten();
    mesh.metres_per_unit = metres_.at(root_part_);
    return mesh;
  }

 private:
  using ObjectId = std::pair<std::string, std::uint32_t>;  // A part, and a number in it.

  struct Reference {
    ObjectId target;
    Transform transform;
    std::optional<Role> role;  // If it is not the target's own.
  };

  struct Object {
    Scene::Node node = 0;
    std::string name;
    bool is_defined = false;
    Role role = Role::kSolid;
    std::vector<Reference> components;
    // Cura moves the mesh of an object with children into one more child, and leaves its role here.
    std::optional<std::uint32_t> own_mesh;
  };

  void read_parts(std::set<std::string> keys, const XmlReader::Handlers& handlers) {
    package_([&](const std::string& path, const auto& read) {
      part_ = part_key(path);
      if (has_ending(part_, ".model ")) model_parts_.insert(part_);
      if (keys.erase(part_) == 0) return;
      XmlReader xml(path, handlers);
      read([&](std::string_view piece) { xml.feed(piece, false); });
      xml.feed({}, true);
    });
  }

  void note_metadata(const XmlTag& tag) {
    if (tag.name == "Relationship" && tag.find("Type").value_or("").ends_with("/3dmodel")) {
      root_part_ = part_key(tag.text("Target"));
    }
    config_.note(tag);
  }

  [[nodiscard]] std::string evident_root_part() const {
    constexpr const char* kUsual = "3d/3dmodel.model";
    if (model_parts_.contains(kUsual)) return kUsual;
    if (model_parts_.size() != 1) throw DataError("its _rels/.rels names no 3D model");
    return *model_parts_.begin();
  }

  // Once the units of all parts are known. As in Bambu Studio, which sorts an object's parts by
  // role, a negative one cuts all the others.
  void place(const std::vector<Reference>& references, Scene::Node parent,
             const std::string& part) {
    for (const Role role : {Role::kSolid, Role::kNegative}) {
      for (const Reference& reference : references) {
        const Object& target = objects_.at(reference.target);
        if (reference.role.value_or(target.role) != role) continue;
        const double scale = metres_.at(reference.target.first) / metres_.at(part);
        const Transform transform = reference.transform * Eigen::Scaling(scale);
        role == Role::kSolid ? scene_.place(parent, target.node, transform)
                             : scene_.cut_out(parent, target.node, transform);
      }
    }
  }

  // What a slicer lists as one object is one part. Other programs' components form assemblies,
  // whose parts are the meshes, or the named objects that hold just one.
  void mark_if_part(const ObjectId& id, const Object& object) {
    const auto listed = id.first == root_part_ ? config_.name_of(id.second) : std::nullopt;
    const Object* only =
        object.components.size() == 1 ? &objects_.at(object.components[0].target) : nullptr;
    const bool is_wrapper =
        only != nullptr && only->components.empty() && only->name.empty() && !object.name.empty();
    if (!listed && !is_wrapper && !object.components.empty()) return;
    scene_.mark_object(object.node, listed.value_or(""));
    scene_.mark_object(object.node, object.name);
  }

  Object& object(const ObjectId& id) {
    const auto [found, is_new] = objects_.try_emplace(id);
    if (is_new) found->second.node = scene_.add_group();
    return found->second;
  }

  void open(const XmlTag& tag) {
    const std::string_view name = tag.name;
    if (tag.is_foreign) return open_extension(tag);
    if (mesh_ && name == "triangle") {
      mesh_->add_checked({tag.whole("v1"), tag.whole("v2"), tag.whole("v3")});
    } else if (mesh_ && name == "vertex") {
      const auto at = [&](std::string_view axis) {
        return read_xml_coordinate(axis, tag.text(axis));
      };
      mesh_->vertices.push_back({at("x"), at("y"), at("z")});
    } else if (name == "model") {
      check_required_extensions(tag);
      metres_[part_] = metres_in(tag.find("unit").value_or("millimeter"));
    } else if (!metres_.contains(part_)) {
      throw DataError("it is no 3MF model");
    } else if (name == "object") {
      open_object(tag);
    } else if (name == "mesh" && may_be_used()) {
      mesh_.emplace();
      volumes_ = part_ == root_part_ ? config_.volumes_of(object_id_) : std::vector<Volume>();
    } else if (name == "component" && may_be_used()) {
      std::vector<Reference>& components = object_->components;
      Reference& added = components.emplace_back(reference_in(tag));
      if (part_ == root_part_)
        added.role = config_.role_of(object_id_, components.size() - 1, added.target.second);
    } else if (name == "item" && part_ == root_part_) {
      items_.push_back(reference_in(tag));
      is_in_item_ = true;
    } else if (name == "metadata" || name == "setting") {
      setting_ = tag.find(name == "setting" ? "key" : "name").value_or("");
      if (!is_cura_role(setting_) && setting_ != kCuraOwnMesh) setting_.clear();
      setting_value_.clear();
    } else {
      open_extension(tag);
    }
  }

  void open_extension(const XmlTag& tag) {
    const std::string_view name = tag.name;
    if (name == "beamlattice" || name == "booleanshape" || name == "displacementmesh" ||
        name == "levelset") {
      throw DataError(fmt::format("3MF's <{}> cannot be read", name));
    }
    if (mesh_ && name == "volume" && tag.find("modifier") == "1") {  // The original Slic3r's.
      volumes_.push_back({tag.whole("ts"), tag.whole("te") + std::size_t{1}, Role::kIgnored});
    }
  }

  void open_object(const XmlTag& tag) {
    object_id_ = tag.whole("id");
    object_ = &object({part_, object_id_});
    if (std::exchange(object_->is_defined, true)) {
      throw DataError(fmt::format("object {} is defined twice", object_id_));
    }
    object_->name = tag.find("name").value_or("");
    const std::string_view type = tag.find("type").value_or("model");
    if (type == "other" || type.ends_with("support")) object_->role = Role::kIgnored;
    is_cura_helper_ = false;
    mesh_.reset();
  }

  // Bambu Studio gives a mesh the type of the first part that has it.
  [[nodiscard]] bool may_be_used() const {
    return object_ != nullptr && (object_->role == Role::kSolid || config_.has_component_roles());
  }

  Reference reference_in(const XmlTag& tag) {
    const auto path = tag.find_in("/production/", "path");
    ObjectId target(path ? part_key(*path) : part_, tag.whole("objectid"));
    object(target);
    return {std::move(target), transform_of(tag), std::nullopt};
  }

  void close(std::string_view name) {
    if (!setting_.empty()) {
      apply_setting();
    } else if (name == "mesh" && mesh_) {
      place_volumes(scene_, object_->node, std::move(*mesh_), std::move(volumes_));
      mesh_.reset();
    } else if (name == "object" && object_ != nullptr) {
      if (is_cura_helper_ && !object_->own_mesh) object_->role = Role::kIgnored;
      for (Reference& component : object_->components) {
        if (is_cura_helper_ && component.target.second == object_->own_mesh)
          component.role = Role::kIgnored;
      }
      object_ = nullptr;
      mesh_.reset();
    } else if (name == "item") {
      is_in_item_ = false;
    }
  }

  void apply_setting() {
    const std::string setting = std::exchange(setting_, {});
    Tokenizer value(setting_value_);
    value.find_word();
    if (setting == kCuraOwnMesh) {
      if (object_ != nullptr) object_->own_mesh = read_xml_whole(setting, setting_value_);
    } else if (value.skip_keyword("true") || value.skip_keyword("1")) {
      if (object_ != nullptr) is_cura_helper_ = true;
      if (is_in_item_) items_.back().role = Role::kIgnored;
    }
  }

  static constexpr std::string_view kCuraOwnMesh = "mesh_node_objectid";

  const Package& package_;
  SlicerConfig config_;
  Scene scene_;
  std::set<std::string> model_parts_;
  std::string root_part_;
  std::map<std::string, double> metres_;
  std::map<ObjectId, Object> objects_;
  std::vector<Reference> items_;

  // Where the reading is.
  std::string part_;
  std::uint32_t object_id_ = 0;
  Object* object_ = nullptr;
  bool is_cura_helper_ = false;
  bool is_in_item_ = false;
  std::optional<RawMesh> mesh_;
  std::vector<Volume> volumes_;
  std::string setting_;
  std::string setting_value_;
};

}  // namespace

RawMesh read_3mf_package(const Package& package) { return PackageReader(package).read(); }

RawMesh read_3mf(std::string_view bytes) {
  return read_3mf_package([bytes](const PartVisitor& visit) {
    ArchiveReader zip(ByteSource::of_view(bytes), ".zip");
    while (const auto entry = zip.next()) {
      visit(entry->path, [&](const PieceSink& take) { zip.read(take); });
    }
  });
}

}  // namespace shapedex
