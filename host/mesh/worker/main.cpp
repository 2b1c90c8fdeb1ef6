#include "host/mesh/formats.h"
#include "host/mesh/readers.h"
#include "host/mesh/worker/importers.h"
#include "host/mesh/worker/serve.h"

namespace shapedex {
namespace {

RawMesh import_model(ModelFile& file) {
  const Reader reader = format_of(file.name)->reader;
  if (reader == Reader::kDraco) return read_draco(file.bytes);
  if (reader == Reader::kGltf) {
    const gltf::Codecs codecs{decode_draco, decode_meshopt};
    if (std::optional<RawMesh> mesh = read_gltf(file, &codecs)) return std::move(*mesh);
  }
  return read_with_assimp(file);
}

}  // namespace
}  // namespace shapedex

int main() { return shapedex::serve(shapedex::import_model); }
