#include <draco/compression/decode.h>

#include "host/mesh/prepare.h"
#include "host/mesh/worker/importers.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

std::unique_ptr<draco::Mesh> decode(std::string_view bytes) {
  draco::DecoderBuffer buffer;
  buffer.Init(bytes.data(), bytes.size());
  const auto type = draco::Decoder::GetEncodedGeometryType(&buffer);
  if (type.ok() && type.value() == draco::POINT_CLOUD) refuse_faceless(true);
  auto mesh = draco::Decoder().DecodeMeshFromBuffer(&buffer);
  if (!mesh.ok()) throw DataError("its Draco data is damaged: " + mesh.status().error_msg_string());
  return std::move(mesh).value();
}

std::vector<kernels::Face> faces_of(const draco::Mesh& mesh) {
  std::vector<kernels::Face> faces(mesh.num_faces());
  for (std::uint32_t i = 0; i < faces.size(); ++i) {
    const auto& [a, b, c] = mesh.face(draco::FaceIndex(i));
    faces[i] = {a.value(), b.value(), c.value()};
  }
  return faces;
}

}  // namespace

gltf::DracoMesh decode_draco(std::string_view bytes) {
  const std::unique_ptr<draco::Mesh> mesh = decode(bytes);
  gltf::DracoMesh decoded{mesh->num_points(), faces_of(*mesh), {}};
  for (int number = 0; number < mesh->num_attributes(); ++number) {
    const draco::PointAttribute& attribute = *mesh->attribute(number);
    const draco::DataType type = attribute.data_type();
    const bool is_integer = type >= draco::DT_INT8 && type <= draco::DT_UINT32;  // In our order.
    if (!is_integer && type != draco::DT_FLOAT32) continue;
    gltf::DracoMesh::Attribute& copy = decoded.attributes[attribute.unique_id()];
    copy.type = is_integer ? static_cast<ScalarType>(type - draco::DT_INT8) : ScalarType::kFloat32;
    copy.components = attribute.num_components();
    const std::size_t stride = copy.components * size_of(copy.type);
    copy.values.resize(stride * decoded.points);
    for (std::uint32_t i = 0; i < decoded.points; ++i) {
      std::memcpy(&copy.values[i * stride], attribute.GetAddressOfMappedIndex(draco::PointIndex(i)),
                  stride);
    }
  }
  return decoded;
}

RawMesh read_draco(std::string_view bytes) {
  const std::unique_ptr<draco::Mesh> mesh = decode(bytes);
  const auto* positions = mesh->GetNamedAttribute(draco::GeometryAttribute::POSITION);
  if (positions == nullptr) refuse_faceless(false);
  RawMesh raw{std::vector<Vertex>(mesh->num_points()), faces_of(*mesh)};
  for (std::uint32_t i = 0; i < raw.vertices.size(); ++i) {
    positions->ConvertValue(positions->mapped_index(draco::PointIndex(i)), 3,
                            raw.vertices[i].data());
  }
  return raw;
}

}  // namespace shapedex
