#include <fmt/core.h>
#include <meshoptimizer.h>

#include "host/mesh/worker/importers.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

// The library asserts these rather than checking them.
void require(bool condition, const gltf::MeshoptStream& stream) {
  if (condition) return;
  throw DataError(
      fmt::format("a meshopt stream cannot have mode {}, filter {}, count {} and stride {}",
                  stream.mode, stream.filter, stream.count, stream.stride));
}

void undo_filter(const gltf::MeshoptStream& stream, std::string& bytes) {
  if (stream.filter == "EXPONENTIAL") {
    meshopt_decodeFilterExp(bytes.data(), stream.count, stream.stride);
  } else if (stream.filter == "QUATERNION") {
    require(stream.stride == 8, stream);
    meshopt_decodeFilterQuat(bytes.data(), stream.count, stream.stride);
  } else if (stream.filter == "OCTAHEDRAL") {
    require(stream.stride <= 8, stream);
    meshopt_decodeFilterOct(bytes.data(), stream.count, stream.stride);
  } else {
    require(stream.filter == "NONE", stream);
  }
}

}  // namespace

std::string decode_meshopt(const gltf::MeshoptStream& stream) {
  const auto& [packed, mode, filter, count, stride] = stream;
  const bool is_attributes = mode == "ATTRIBUTES";
  require(is_attributes ? stride % 4 == 0 && stride > 0 && stride <= 256
                        : (stride == 2 || stride == 4) && filter == "NONE" &&
                              (mode == "INDICES" || (mode == "TRIANGLES" && count % 3 == 0)),
          stream);
  constexpr std::uint64_t kBestRatio = 1024;  // That of a constant attribute.
  if (std::uint64_t{count} * stride > kBestRatio * packed.size()) {
    throw DataError(
        fmt::format("a meshopt stream promises {} elements, more than it holds", count));
  }
  using Decode = int (*)(void*, std::size_t, std::size_t, const unsigned char*, std::size_t);
  const Decode decode = is_attributes       ? Decode{meshopt_decodeVertexBuffer}
                        : mode == "INDICES" ? Decode{meshopt_decodeIndexSequence}
                                            : Decode{meshopt_decodeIndexBuffer};
  std::string bytes(std::size_t{count} * stride, '\0');
  const auto* source = reinterpret_cast<const unsigned char*>(packed.data());
  if (const int error = decode(bytes.data(), count, stride, source, packed.size()); error != 0) {
    constexpr int kUnknownHeader = -1;
    throw DataError(
        error == kUnknownHeader
            ? "its meshopt data is of a version that the installed meshoptimizer cannot read"
            : "its meshopt data is damaged");
  }
  undo_filter(stream, bytes);
  return bytes;
}

}  // namespace shapedex
