// The Additive Manufacturing File format, plain or zipped: objects, and constellations that place
// them. Curved triangles are taken as flat. Slic3r and its descendants add roles, scales and
// mirrors, and give angles in radians where the standard has degrees.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numbers>
#include <utility>

#include "host/io/text.h"
#include "host/mesh/bulk/tokenizer.h"
#include "host/mesh/formats.h"
#include "host/mesh/packed/archive_reader.h"
#include "host/mesh/readers.h"
#include "host/mesh/xml/roles.h"
#include "host/mesh/xml/xml_reader.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

class Pose {
 public:
  /// Passes over an element that is no part of a pose.
  void read(std::string_view name, std::string_view text) {
    constexpr std::string_view kNames[] = {"deltax",  "deltay",  "deltaz", "rx",     "ry",
                                           "rz",      "scalex",  "scaley", "scalez", "mirrorx",
                                           "mirrory", "mirrorz", "scale"};
    const auto* found = std::ranges::find(kNames, name);
    if (found != std::end(kNames)) read_xml_numbers(name, text, {&numbers_[found - kNames], 1});
  }

  /// Scales, turns about x, then y, then z, and shifts.
  [[nodiscard]] Transform transform(double radians_per_unit) const {
    Transform transform(Eigen::Translation3d(numbers_[0], numbers_[1], numbers_[2]));
    Eigen::Vector3d scale;
    for (const int axis : {2, 1, 0}) {
      transform.rotate(
          Eigen::AngleAxisd(numbers_[3 + axis] * radians_per_unit, Eigen::Vector3d::Unit(axis)));
      scale[axis] = numbers_[6 + axis] * (numbers_[9 + axis] < 0 ? -1 : 1) * numbers_[12];
    }
    return transform.scale(scale);
  }

 private:
  std::array<double, 13> numbers_{0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1};
};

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
    // Slic3r numbers its objects from 0 and calls its constellation 1, so objects come first.
    for (const auto& [owner, id, pose] : instances_) {
      Items& items = objects_.contains(id) ? objects_ : constellations_;
      const auto found = items.find(id);
      if (found == items.end() || found->second.node == owner)
        throw DataError(fmt::format("object {} is used but missing", id));
      found->second.is_placed = true;
      scene_.place(owner, found->second.node,
                   pose.transform(is_from_slic3r_ ? 1 : std::numbers::pi / 180));
    }
    for (const Items* items : {&objects_, &constellations_}) {
      for (const auto& [id, item] : *items) {
        if (!item.is_placed) scene_.place(Scene::kRoot, item.node);
      }
    }
    RawMesh mesh = std::move(scene_).flatten();
    mesh.metres_per_unit = metres_per_unit_;
    return mesh;
  }

 private:
  // An object or a constellation.
  struct Item {
    Scene::Node node;
    bool is_placed = false;
  };
  using Items = std::map<std::string, Item>;

  struct Instance {
    Scene::Node owner;
    std::string id;
    Pose pose;
  };

  void open(const XmlTag& tag) {
    if (tag.is_foreign) return;
    text_.clear();
    const std::string_view name = tag.name;
    if (name == "amf") {
      metres_per_unit_ = metres_in(tag.find("unit").value_or("millimeter"));
    } else if (metres_per_unit_ == 0) {
      throw DataError("it is no AMF file");
    } else if (name == "object" || name == "constellation") {
      owner_ = scene_.add_group();
      Items& items = name == "object" ? objects_ : constellations_;
      if (!items.emplace(tag.text("id"), Item{owner_}).second)
        throw DataError("an id is used twice");
      is_in_object_ = name == "object";
      if (is_in_object_) scene_.mark_object(owner_, {});
    } else if (name == "instance") {
      instances_.push_back({owner_, std::string(tag.text("objectid")), {}});
      is_in_instance_ = true;
    } else if (name == "volume") {
      volume_ = {mesh_.faces.size()};
      is_in_volume_ = true;
    } else if (name == "metadata") {
      metadata_type_ = ascii_lower(tag.find("type").value_or(""));
    } else if (name == "coordinates" || name == "triangle") {
      found_ = 0;
    }
  }

  void close(std::string_view name) {
    if (name == "x" || name == "y" || name == "z") {
      vertex_[name[0] - 'x'] = read_xml_coordinate(name, text_);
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
    } else if (name == "volume") {
      volume_.end = mesh_.faces.size();
      volumes_.push_back(volume_);
      is_in_volume_ = false;
    } else if (name == "object") {
      is_in_object_ = false;
    } else if (name == "mesh") {
      place_volumes(scene_, owner_, std::exchange(mesh_, {}), std::exchange(volumes_, {}));
    } else if (name == "metadata") {
      apply_metadata();
    } else if (name == "instance") {
      is_in_instance_ = false;
    } else if (is_in_instance_) {
      instances_.back().pose.read(name, text_);
    }
  }

  void apply_metadata() {
    if (metadata_type_ == "name" && is_in_object_ && !is_in_volume_)
      scene_.mark_object(owner_, text_);
    Tokenizer text(text_);
    text.find_word();
    const std::string_view word = text.word();
    const bool names_slic3r = word.starts_with("Slic3r") || word.starts_with("PrusaSlicer") ||
                              word.starts_with("SuperSlicer");
    if (metadata_type_.starts_with("slic3r") || (metadata_type_ == "cad" && names_slic3r))
      is_from_slic3r_ = true;
    // Old files have only the flag. In later ones the type follows it.
    if (metadata_type_ == "slic3r.modifier" && word == "1" && volume_.role == Role::kSolid)
      volume_.role = Role::kIgnored;
    if (metadata_type_ == "slic3r.volume_type") volume_.role = role_named(word);
  }

  Scene scene_;
  Items objects_;
  Items constellations_;
  std::vector<Instance> instances_;
  double metres_per_unit_ = 0;
  bool is_from_slic3r_ = false;

  // Where the reading is.
  std::string text_;
  std::string metadata_type_;
  Scene::Node owner_ = Scene::kRoot;
  bool is_in_object_ = false;
  bool is_in_volume_ = false;
  bool is_in_instance_ = false;
  Volume volume_;
  std::vector<Volume> volumes_;
  RawMesh mesh_;
  Vertex vertex_{};
  std::array<std::uint32_t, 3> corners_{};
  unsigned found_ = 0;  // A bit each for x, y, z, v1, v2 and v3.
};

// A zipped file may hold previews too. The model is the first member named like one, or else the
// first of all.
std::size_t place_of_model(std::string_view zipped) {
  ArchiveReader zip(ByteSource::of_view(zipped), ".zip");
  std::optional<std::size_t> xml;
  for (std::size_t place = 0; const auto entry = zip.next(); ++place) {
    if (has_ending(entry->path, ".amf ") && kind_of(entry->path) == FileKind::kMesh) return place;
    if (!xml && has_ending(entry->path, ".xml ")) xml = place;
  }
  return xml.value_or(0);
}

}  // namespace

RawMesh read_amf(std::string_view bytes) {
  AmfReader reader;
  XmlReader xml("", reader.handlers());
  if (bytes.starts_with("PK")) {
    ArchiveReader zip(ByteSource::of_view(bytes), ".zip");
    for (std::size_t before = place_of_model(bytes); before > 0; --before) zip.next();
    if (zip.next()) zip.read([&](std::string_view piece) { xml.feed(piece, false); });
    bytes = {};
  }
  xml.feed(bytes, true);
  return std::move(reader).finish();
}

}  // namespace shapedex
