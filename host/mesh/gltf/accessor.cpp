#include "host/mesh/gltf/accessor.h"

#include <fmt/core.h>

#include <algorithm>

namespace shapedex::gltf {
namespace {

ScalarType type_of(const Value& component_type) {
  constexpr std::uint32_t kFirst = 5120;  // GL_BYTE. OpenGL's order is ScalarType's.
  constexpr std::uint32_t kFloat = 5126;
  const std::uint32_t code = component_type.whole();
  if (code < kFirst || code > kFloat) component_type.fail("is not one of glTF's");
  return static_cast<ScalarType>(code - kFirst);
}

bool is_unsigned(ScalarType type) {
  return type == ScalarType::kUint8 || type == ScalarType::kUint16 || type == ScalarType::kUint32;
}

std::uint32_t components_of(const Value& type) {
  constexpr std::pair<std::string_view, std::uint32_t> kTypes[] = {
      {"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT4", 16}};
  for (const auto& [name, components] : kTypes) {
    if (type.text() == name) return components;
  }
  type.fail("is not one that geometry has");
}

// `part` names a buffer view and an offset in it.
const char* first_element(const Value& part, Buffers& buffers, std::uint64_t count,
                          std::uint64_t stride, std::uint64_t element_bytes) {
  const std::string_view view = buffers.view(part.at("bufferView"));
  const std::uint64_t offset = part.at("byteOffset").whole_or(0);
  if (offset + (count == 0 ? 0 : (count - 1) * stride + element_bytes) > view.size()) {
    part.fail(fmt::format("promises {} elements, more than its buffer view holds", count));
  }
  return view.data() + offset;
}

}  // namespace

Accessor::Accessor(const Value& accessor, Document& document, Buffers& buffers)
    : source_(accessor),
      type_(type_of(accessor.at("componentType"))),
      components_(components_of(accessor.at("type"))),
      count_(accessor.at("count").whole()) {
  read_normalisation();
  if (const Value view = accessor.at("bufferView")) {
    constexpr std::uint32_t kLongestStride = 252;
    const std::size_t element_bytes = components_ * size_of(type_);
    const Value stride = document.find("bufferViews", view).at("byteStride");
    dense_.stride = stride.whole_or(0) == 0 ? element_bytes : stride.whole();
    if (dense_.stride < element_bytes || dense_.stride > kLongestStride) {
      stride.fail("does not fit its accessor");
    }
    dense_.data = first_element(accessor, buffers, count_, dense_.stride, element_bytes);
  }
  if (const Value sparse = accessor.at("sparse")) read_sparse(sparse, buffers);
}

Accessor::Accessor(Value accessor, const DracoMesh::Attribute& attribute, std::uint32_t count)
    : source_(std::move(accessor)),
      type_(attribute.type),
      components_(attribute.components),
      count_(count),
      dense_{attribute.values.data(), components_ * size_of(type_)} {
  read_normalisation();
}

void Accessor::read_normalisation() {
  constexpr double kFullScales[] = {INT8_MAX,  UINT8_MAX,  INT16_MAX, UINT16_MAX,
                                    INT32_MAX, UINT32_MAX, 0,         0};
  if (source_.at("normalized").flag_or(false)) full_scale_ = kFullScales[static_cast<int>(type_)];
}

void Accessor::read_sparse(const Value& sparse, Buffers& buffers) {
  const std::uint32_t count = sparse.at("count").whole();
  const Value indices = sparse.at("indices");
  const ScalarType type = type_of(indices.at("componentType"));
  if (!is_unsigned(type)) indices.fail("are not unsigned integers");
  const Elements places{first_element(indices, buffers, count, size_of(type), size_of(type)),
                        size_of(type)};
  const std::size_t bytes = components_ * size_of(type_);
  sparse_ = {{}, {first_element(sparse.at("values"), buffers, count, bytes, bytes), bytes}};
  for (std::uint32_t i = 0; i < count; ++i) {
    const auto place = static_cast<std::uint32_t>(load_scalar(type, places.at(i)));
    if (place >= count_ || (i > 0 && place <= sparse_->places.back())) {
      indices.fail("do not rise, or are out of range");
    }
    sparse_->places.push_back(place);
  }
}

const char* Accessor::find_sparse(std::uint32_t i) const {
  const auto& [places, values] = *sparse_;
  const auto found = std::lower_bound(places.begin(), places.end(), i);
  return found != places.end() && *found == i ? values.at(found - places.begin()) : dense_.at(i);
}

void Accessor::require(std::uint32_t components, std::uint32_t least_count) const {
  if (components_ != components) {
    fail(fmt::format("has {} components where {} are needed", components_, components));
  }
  if (count_ < least_count) {
    fail(fmt::format("has {} elements where {} are needed", count_, least_count));
  }
}

void Accessor::require_data() const {
  constexpr std::uint64_t kZerosPerValue = 1024;
  if (dense_.data != nullptr ||
      count_ <= kZerosPerValue * (1 + (sparse_ ? sparse_->places.size() : 0)))
    return;
  fail(fmt::format("promises {} elements, but has no buffer view", count_));
}

void Accessor::require_indices() const {
  if (!is_unsigned(type_) || full_scale_ != 0) fail("does not hold unsigned integers");
}

}  // namespace shapedex::gltf
