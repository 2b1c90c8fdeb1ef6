// The Additive Manufacturing File format, plain or zipped: objects, and constellations that place
// them. Curved triangles are taken as flat.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numbers>
#include <utility>

#include "host/mesh/packed/unpacker.h"
#include "host/mesh/readers.h"
#include "host/mesh/scenes/scene.h"
#include "host/mesh/xml/units.h"
#include "host/mesh/xml/xml_reader.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

class AmfReader {
 public:
  XmlReader::Handlers handlers() {
    return {[this](const XmlTag& tag) { open(tag); },
            [this](std::string_view name) { close(name); },
            [this](std::string_view piece) {
              constexpr std::size_t kLongestNumber = 1000;  // Textures are long, and unwanted.
              if (text_.size() < kLongestNumber) text_ += piece;
            }};
  }

  RawMesh finish() && {
    for (const auto& [id, item] : items_) {
      if (!item.is_defined) throw DataError(fmt::format("object {} is used but missing", id));
      if (!item.is_placed) scene_.place(Scene::kRoot, item.node);
    }
    RawMesh mesh = std::move(scene_).flatten();
    mesh.metres_per_unit = metres_per_unit_;
    return mesh;
  }

 private:
  // An object or a constellation.
  struct Item {
    Scene::Node node;
    bool is_defined = false;
    bool is_placed = false;
  };

  Item& item(std::string_view id) {
    const auto [found, is_new] = items_.try_emplace(std::string(id));
    if (is_new) found->second.node = scene_.add_group();
    return found->second;
  }

  void open(const XmlTag& tag) {
    text_.clear();
    const std::string_view name = tag.name();
    if (name == "amf") {
      metres_per_unit_ = metres_in(tag.find("unit").value_or("millimeter"));
    } else if (metres_per_unit_ == 0) {
      throw DataError("it is no AMF file");
    } else if (name == "object" || name == "constellation") {
      Item& opened = item(tag.text("id"));
      if (std::exchange(opened.is_defined, true)) throw DataError("an id is used twice");
      owner_ = opened.node;
    } else if (name == "instance") {
      Item& placed = item(tag.text("objectid"));
      placed.is_placed = true;
      instance_of_ = placed.node;
      pose_ = {};
    } else if (name == "coordinates" || name == "triangle") {
      found_ = 0;
    }
  }

  void close(std::string_view name) {
    constexpr std::string_view kPose[] = {"deltax", "deltay", "deltaz", "rx", "ry", "rz"};
    if (name == "x" || name == "y" || name == "z") {
      read_xml_numbers(name, text_, {&vertex_[name[0] - 'x'], 1});
      found_ |= 1 << (name[0] - 'x');
    } else if (name == "v1" || name == "v2" || name == "v3") {
      corners_[name[1] - '1'] = read_xml_whole(name, text_);
      found_ |= 8 << (name[1] - '1');
    } else if (name == "coordinates") {
      if (found_ != 7) throw DataError("a vertex needs x, y and z");
      mesh_.vertices.push_back(vertex_);
    } else if (name == "triangle") {
      if (found_ != 8 * 7) throw DataError("a triangle needs v1, v2 and v3");
      mesh_.add_checked({corners_[0], corners_[1], corners_[2]});
    } else if (name == "mesh") {
      scene_.place(owner_, scene_.add_mesh(std::exchange(mesh_, {})));
    } else if (name == "instance") {
      scene_.place(owner_, instance_of_, pose());
    } else if (const auto* part = std::find(kPose, std::end(kPose), name);
               part != std::end(kPose)) {
      read_xml_numbers(name, text_, {&pose_[part - kPose], 1});
    }
  }

  // Degrees about x, then y, then z; then the shift.
  [[nodiscard]] Transform pose() const {
    Transform transform(Eigen::Translation3d(pose_[0], pose_[1], pose_[2]));
    for (const int axis : {2, 1, 0}) {
      transform.rotate(
          Eigen::AngleAxisd(pose_[3 + axis] / 180 * std::numbers::pi, Eigen::Vector3d::Unit(axis)));
    }
    return transform;
  }

  Scene scene_;
  std::map<std::string, Item> items_;
  double metres_per_unit_ = 0;

  // Where the reading is.
  std::string text_;
  Scene::Node owner_ = Scene::kRoot;
  Scene::Node instance_of_ = Scene::kRoot;
  RawMesh mesh_;
  Vertex vertex_{};
  std::array<std::uint32_t, 3> corners_{};
  unsigned found_ = 0;  // A bit each for x, y, z, v1, v2 and v3.
  std::array<double, 6> pose_{};
};

}  // namespace

RawMesh read_amf(std::string_view bytes) {
  AmfReader reader;
  XmlReader xml("", reader.handlers());
  if (bytes.starts_with("PK")) {
    Unpacker zip(ByteSource::of_view(bytes), ".zip");
    if (zip.next()) zip.read([&](std::string_view piece) { xml.feed(piece, false); });
    bytes = {};
  }
  xml.feed(bytes, true);
  return std::move(reader).finish();
}

}  // namespace shapedex
