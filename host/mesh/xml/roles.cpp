#include "host/mesh/xml/roles.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "shapedex/error.h"

namespace shapedex {
namespace {

RawMesh mesh_of(const Volume& volume, const RawMesh& whole) {
  RawMesh mesh;
  std::unordered_map<std::uint32_t, std::uint32_t> numbers;
  const auto number = [&](std::uint32_t corner) {
    const auto [found, is_new] = numbers.try_emplace(corner, mesh.vertices.size());
    if (is_new) mesh.vertices.push_back(whole.vertices[corner]);
    return found->second;
  };
  for (const auto& [a, b, c] : std::span(whole.faces).first(volume.end).subspan(volume.first))
    mesh.faces.push_back({number(a), number(b), number(c)});
  return mesh;
}

// In order, without empty ones, and with the gaps between them filled.
std::vector<Volume> completed(std::vector<Volume> volumes, std::size_t triangles) {
  std::erase_if(volumes, [](const Volume& volume) { return volume.end <= volume.first; });
  std::ranges::sort(volumes, {}, &Volume::first);
  std::vector<Volume> all;
  std::size_t next = 0;
  for (const Volume& volume : volumes) {
    if (volume.first < next || volume.end > triangles) {
      throw DataError(fmt::format("a volume of triangles {} to {} does not fit its mesh of {}",
                                  volume.first, volume.end - 1, triangles));
    }
    if (volume.first > next) all.push_back({next, volume.first});
    all.push_back(volume);
    next = volume.end;
  }
  if (next < triangles) all.push_back({next, triangles});
  return all;
}

}  // namespace

Role role_named(std::string_view name) {
  if (name == "ModelPart" || name == "normal_part" || name == "0" || name.empty())
    return Role::kSolid;
  return name == "NegativeVolume" || name == "negative_part" ? Role::kNegative : Role::kIgnored;
}

void place_volumes(Scene& scene, Scene::Node object, RawMesh mesh, std::vector<Volume> volumes) {
  const auto is_solid = [](const Volume& volume) { return volume.role == Role::kSolid; };
  if (std::ranges::all_of(volumes, is_solid)) {
    return scene.place(object, scene.add_mesh(std::move(mesh)));
  }
  volumes = completed(std::move(volumes), mesh.faces.size());
  // A slicer saves a solid first, and sorts a file that another program wrote otherwise.
  std::rotate(volumes.begin(), std::ranges::find_if(volumes, is_solid), volumes.end());
  for (const Volume& volume : volumes) {
    if (volume.role == Role::kIgnored) continue;
    const Scene::Node node = scene.add_mesh(mesh_of(volume, mesh));
    is_solid(volume) ? scene.place(object, node) : scene.cut_out(object, node);
  }
}

}  // namespace shapedex
