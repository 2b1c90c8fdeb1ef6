#pragma once

#include <map>

#include "host/mesh/xml/roles.h"
#include "host/mesh/xml/xml_reader.h"

namespace shapedex {

/// The roles that a slicer notes beside a 3MF's model, for the objects of its root part.
/// PrusaSlicer keeps an object's volumes as runs of its triangles. Bambu Studio and OrcaSlicer keep
/// them as its components, several of which may share one mesh.
class SlicerConfig {
 public:
  static constexpr const char* kPrusaPart = "metadata/slic3r_pe_model.config";
  static constexpr const char* kBambuPart = "metadata/model_settings.config";

  /// Takes the tags of those parts.
  void note(const XmlTag& tag);
  void close(std::string_view name);

  [[nodiscard]] bool has_component_roles() const { return !components_.empty(); }
  [[nodiscard]] std::vector<Volume> volumes_of(std::uint32_t object) const;
  /// For the component at `position` in `object`, which refers to the object `mesh`.
  [[nodiscard]] std::optional<Role> role_of(std::uint32_t object, std::size_t position,
                                            std::uint32_t mesh) const;

 private:
  struct Components {
    std::vector<std::pair<std::uint32_t, Role>> in_order;
    std::map<std::uint32_t, std::size_t> first_with_mesh;
  };

  std::map<std::uint32_t, std::vector<Volume>> volumes_;
  std::map<std::uint32_t, Components> components_;
  std::uint32_t object_ = 0;
  Role* role_ = nullptr;  ///< Of the volume or part that is open.
};

}  // namespace shapedex
