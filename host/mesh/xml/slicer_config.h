#pragma once

#include <map>

#include "host/mesh/xml/roles.h"
#include "host/mesh/xml/xml_reader.h"

namespace shapedex {

/// The names and roles that a slicer notes beside a 3MF's model, for the objects of its root part.
/// PrusaSlicer keeps an object's volumes as runs of its triangles. Bambu Studio and OrcaSlicer keep
/// them as its components, several of which may share one mesh.
class SlicerConfig {
 public:
  static constexpr const char* kPrusaPart = "metadata/slic3r_pe_model.config";
  static constexpr const char* kBambuPart = "metadata/model_settings.config";

  /// Takes the tags of those parts.
  void note(const XmlTag& tag) {
    if (tag.is_foreign) return;
    if (tag.name == "object") {
      object_ = tag.whole("id");
      name_ = &names_[object_];
    } else if (tag.name == "volume" && tag.find("firstid")) {
      const Volume volume{tag.whole("firstid"), tag.whole("lastid") + std::size_t{1}};
      role_ = &volumes_[object_].emplace_back(volume).role;
    } else if (tag.name == "part") {
      auto& [in_order, first_with_mesh] = components_[object_];
      first_with_mesh.emplace(tag.whole("id"), in_order.size());
      const Role role = role_named(tag.find("subtype").value_or(""));
      role_ = &in_order.emplace_back(tag.whole("id"), role).second;
    } else if (tag.name == "metadata" && role_ == nullptr) {
      if (name_ != nullptr && tag.find("key") == "name") *name_ = tag.find("value").value_or("");
    } else if (tag.name == "metadata") {
      const std::string_view key = tag.find("key").value_or("");
      const std::string_view value = tag.find("value").value_or("");
      // Old files have only the flag. In later ones the type follows it.
      if (key == "modifier" && value == "1" && *role_ == Role::kSolid) *role_ = Role::kIgnored;
      if (key == "volume_type" || key == "part_type") *role_ = role_named(value);
    }
  }

  void close(std::string_view name) {
    if (name == "volume" || name == "part") role_ = nullptr;
    if (name == "object") name_ = nullptr;
  }

  /// Nothing for an object that the slicer does not list.
  [[nodiscard]] std::optional<std::string> name_of(std::uint32_t object) const {
    const auto found = names_.find(object);
    return found == names_.end() ? std::nullopt : std::optional(found->second);
  }

  [[nodiscard]] bool has_component_roles() const { return !components_.empty(); }
  [[nodiscard]] std::vector<Volume> volumes_of(std::uint32_t object) const {
    const auto found = volumes_.find(object);
    return found == volumes_.end() ? std::vector<Volume>() : found->second;
  }

  /// For the component at `position` in `object`, which refers to the object `mesh`.
  /// By position where the lists agree, and else by the mesh, as the slicers do.
  [[nodiscard]] std::optional<Role> role_of(std::uint32_t object, std::size_t position,
                                            std::uint32_t mesh) const {
    const auto found = components_.find(object);
    if (found == components_.end()) return std::nullopt;
    const auto& [in_order, first_with_mesh] = found->second;
    if (position < in_order.size() && in_order[position].first == mesh)
      return in_order[position].second;
    const auto first = first_with_mesh.find(mesh);
    if (first == first_with_mesh.end()) return std::nullopt;
    return in_order[first->second].second;
  }

 private:
  struct Components {
    std::vector<std::pair<std::uint32_t, Role>> in_order;
    std::map<std::uint32_t, std::size_t> first_with_mesh;
  };

  std::map<std::uint32_t, std::vector<Volume>> volumes_;
  std::map<std::uint32_t, Components> components_;
  std::map<std::uint32_t, std::string> names_;
  std::uint32_t object_ = 0;
  std::string* name_ = nullptr;  ///< Of the object that is open.
  Role* role_ = nullptr;         ///< Of the volume or part that is open.
};

}  // namespace shapedex
