#include "host/mesh/gltf/primitive.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "host/mesh/huge_pages.h"

namespace shapedex::gltf {
namespace {

enum Mode { kTriangles = 4, kStrip = 5, kFan = 6 };

std::uint32_t mode_of(const Value& primitive) {
  const Value mode = primitive.at("mode");
  return mode ? mode.index(kFan + 1) : std::uint32_t{kTriangles};
}

std::uint64_t triangles_of(std::uint32_t mode, std::uint64_t corners) {
  return mode == kTriangles ? corners / 3 : std::max<std::uint64_t>(corners, 2) - 2;
}

class PrimitiveReader {
 public:
  PrimitiveReader(const Value& primitive, const RestPose& pose, Asset& asset)
      : primitive_(primitive),
        draco_(primitive.extension("KHR_draco_mesh_compression")),
        asset_(asset),
        joints_(pose.joints) {
    if (draco_) decoded_ = asset.buffers.draco_mesh(draco_.at("bufferView"));
    positions_ = &attribute("POSITION", 3);
    const std::vector<Value> targets =
        pose.morph_weights.empty() ? std::vector<Value>() : primitive.at("targets").items();
    for (std::size_t i = 0; i < std::min(targets.size(), pose.morph_weights.size()); ++i) {
      const Value offsets = targets[i].at("POSITION");
      if (pose.morph_weights[i] == 0 || !offsets) continue;
      morphs_.emplace_back(&asset.accessor(offsets), pose.morph_weights[i]);
      morphs_.back().first->require(3, positions_->count());
    }
    for (int set = 0; joints_ != nullptr; ++set) {
      const std::string name = fmt::format("JOINTS_{}", set);
      if (!primitive.at("attributes").at(name)) break;
      influences_.push_back({&attribute(name, 4), &attribute(fmt::format("WEIGHTS_{}", set), 4)});
      influences_.back().joints->require_indices();
    }
  }

  RawMesh read() && {
    RawMesh mesh;
    mesh.faces = draco_ ? std::move(decoded_.faces) : read_faces();
    if (mesh.faces.empty()) return mesh;
    std::uint32_t low = UINT32_MAX;
    std::uint32_t high = 0;
    for (const auto& [a, b, c] : mesh.faces) {
      low = std::min({low, a, b, c});
      high = std::max({high, a, b, c});
    }
    if (high >= positions_->count()) {
      primitive_.fail(
          fmt::format("uses vertex {}, but there are only {}", high, positions_->count()));
    }
    // Primitives often share one long accessor, so each takes only what it uses.
    if (high - low < 3 * mesh.faces.size()) {
      reserve_in_huge_pages(mesh.vertices, high - low + 1);
      for (std::uint32_t i = low; i <= high; ++i) mesh.vertices.push_back(vertex(i));
      for (auto& face : mesh.faces) face = {face.a - low, face.b - low, face.c - low};
    } else {
      const auto copy = [&](std::uint32_t i) {
        mesh.vertices.push_back(vertex(i));
        return static_cast<std::uint32_t>(mesh.vertices.size() - 1);
      };
      for (auto& face : mesh.faces) face = {copy(face.a), copy(face.b), copy(face.c)};
    }
    return mesh;
  }

 private:
  struct Influences {
    const Accessor* joints;
    const Accessor* weights;
  };

  const Accessor& attribute(const std::string& name, std::uint32_t components) {
    const Value index = primitive_.at("attributes").at(name);
    const Value id = draco_.at("attributes").at(name);
    if (id && !decoded_.attributes.contains(id.whole())) id.fail("is not in the Draco data");
    const Accessor& accessor =
        id ? decoded_accessors_.emplace_back(asset_.document.find("accessors", index),
                                             decoded_.attributes.at(id.whole()), decoded_.points)
           : asset_.accessor(index);
    accessor.require(components, positions_ != nullptr ? positions_->count() : 0);
    return accessor;
  }

  [[nodiscard]] std::vector<kernels::Face> read_faces() const {
    const Accessor* indices = nullptr;
    if (const Value index = primitive_.at("indices")) {
      indices = &asset_.accessor(index);
      indices->require(1);
      indices->require_indices();
    }
    const auto corner = [&](std::uint32_t i) {
      return indices != nullptr ? static_cast<std::uint32_t>(indices->at<1>(i)[0]) : i;
    };
    const Accessor& counted = indices != nullptr ? *indices : *positions_;
    counted.require_data();
    const std::uint32_t corners = counted.count();
    const std::uint32_t mode = mode_of(primitive_);
    const std::uint32_t triangles = triangles_of(mode, corners);
    RawMesh mesh;
    reserve_in_huge_pages(mesh.faces, triangles);
    if (mode == kStrip) {
      std::vector<std::uint32_t> strip(corners);
      for (std::uint32_t i = 0; i < corners; ++i) strip[i] = corner(i);
      mesh.add_strip(strip);
    } else if (mode == kFan) {
      for (std::uint32_t i = 0; i < triangles; ++i) {
        mesh.faces.push_back({corner(0), corner(i + 1), corner(i + 2)});
      }
    } else {
      for (std::uint32_t i = 0; i < 3 * triangles; i += 3) {
        mesh.faces.push_back({corner(i), corner(i + 1), corner(i + 2)});
      }
    }
    return std::move(mesh.faces);
  }

  [[nodiscard]] Vertex vertex(std::uint32_t i) const {
    Eigen::Vector3d point = positions_->at<3>(i);
    for (const auto& [offsets, weight] : morphs_) point += weight * offsets->at<3>(i);
    if (!influences_.empty()) point = skinned(point, i);
    return {point.x(), point.y(), point.z()};
  }

  [[nodiscard]] Eigen::Vector3d skinned(const Eigen::Vector3d& point, std::uint32_t i) const {
    Eigen::Vector3d sum = Eigen::Vector3d::Zero();
    double total = 0;  // Stored weights are rounded, and seldom add up to exactly 1.
    for (const Influences& set : influences_) {
      const Eigen::Vector4d joints = set.joints->at<4>(i);
      const Eigen::Vector4d weights = set.weights->at<4>(i);
      for (int k = 0; k < 4; ++k) {
        if (weights[k] == 0) continue;
        const auto joint = static_cast<std::size_t>(joints[k]);
        if (joint >= joints_->size()) set.joints->fail("names a joint that its skin lacks");
        sum += weights[k] * ((*joints_)[joint] * point);
        total += weights[k];
      }
    }
    return total != 0 ? Eigen::Vector3d(sum / total) : joints_->front() * point;
  }

  const Value& primitive_;
  Value draco_;
  Asset& asset_;
  const std::vector<Transform>* joints_;
  DracoMesh decoded_;
  std::deque<Accessor> decoded_accessors_;
  const Accessor* positions_ = nullptr;
  std::vector<std::pair<const Accessor*, double>> morphs_;
  std::vector<Influences> influences_;
};

}  // namespace

std::uint64_t count_triangles(const Value& primitive, Document& document) {
  const std::uint32_t mode = mode_of(primitive);
  const Value positions = primitive.at("attributes").at("POSITION");
  if (mode < kTriangles || !positions) return 0;
  const Value indices = primitive.at("indices");
  return triangles_of(
      mode, document.find("accessors", indices ? indices : positions).at("count").whole());
}

RawMesh read_primitive(const Value& primitive, const RestPose& pose, Asset& asset) {
  return PrimitiveReader(primitive, pose, asset).read();
}

}  // namespace shapedex::gltf
