#include "host/mesh/bulk/ply_arrays.h"

#include <atomic>

#include "host/mesh/chunks.h"

namespace shapedex::ply {
namespace {

// Where the wanted property of each record is.
struct RecordLayout {
  const Property* wanted = nullptr;
  const char* first = nullptr;
  std::size_t stride = 0;
};

// `wanted` is null if the records are not as usual. Its list is taken to have three entries.
RecordLayout layout_of(const BinaryReader& data, const Element& element, Property::Role role) {
  RecordLayout layout;
  std::size_t offset = 0;
  for (const Property& property : element.properties) {
    if (property.role == role) {
      layout.wanted = &property;
      offset = layout.stride;
      layout.stride += 3 * size_of(property.type) + (property.count_type ? 1 : 0);
    } else if (property.count_type) {
      return {};
    } else {
      layout.stride += size_of(property.type);
    }
  }
  if (data.order() != std::endian::little || element.count * layout.stride > data.rest().size())
    return {};
  layout.first = data.rest().data() + offset;
  return layout;
}

// `read(at, item)` tells whether the record is sound.
template <class Item, class Read>
bool read_array(BinaryReader& data, std::size_t count, const RecordLayout& layout,
                std::vector<Item>& items, const Read& read) {
  if (Item first{}; !read(layout.first, first)) return false;
  std::atomic<bool> is_sound = true;
  grow_and_fill(threads_for(count * layout.stride), items, count,
                [&](Item* all, std::size_t begin, std::size_t end) {
                  const std::size_t stride = layout.stride;
                  const char* at = layout.first + begin * stride;
                  std::size_t flaws = 0;
                  for (; begin < end; ++begin, at += stride) flaws += read(at, all[begin]) ? 0 : 1;
                  if (flaws > 0) is_sound = false;
                });
  if (is_sound) {
    data.take(count * layout.stride);
  } else {
    items.clear();
  }
  return is_sound;
}

template <class Number>
bool read_xyz_at(const char* at, Vertex& vertex) {
  for (int axis = 0; axis < 3; ++axis) vertex[axis] = load<Number>(at + axis * sizeof(Number));
  return true;
}

}  // namespace

bool read_usual_records(BinaryReader& data, const Element& element, std::size_t /*vertices*/,
                        std::vector<Vertex>& items) {
  const RecordLayout layout = layout_of(data, element, Property::kXyz);
  if (layout.wanted == nullptr || layout.wanted->type < ScalarType::kFloat32) return false;
  const bool is_single = layout.wanted->type == ScalarType::kFloat32;
  return read_array(data, element.count, layout, items, [is_single](const char* at, Vertex& p) {
    return is_single ? read_xyz_at<float>(at, p) : read_xyz_at<double>(at, p);
  });
}

bool read_usual_records(BinaryReader& data, const Element& element, std::size_t vertices,
                        std::vector<kernels::Face>& items) {
  const RecordLayout layout = layout_of(data, element, Property::kCorners);
  if (layout.wanted == nullptr || layout.wanted->count_type != ScalarType::kUint8 ||
      (layout.wanted->type != ScalarType::kInt32 && layout.wanted->type != ScalarType::kUint32)) {
    return false;
  }
  return read_array(
      data, element.count, layout, items, [vertices](const char* at, kernels::Face& face) {
        const auto corner = [at](int k) { return load<std::uint32_t>(at + 1 + 4 * k); };
        face = {corner(0), corner(1), corner(2)};
        return *at == 3 && std::max(face.a, std::max(face.b, face.c)) < vertices;
      });
}

}  // namespace shapedex::ply
