#include "host/server/upload.h"

#include "host/io/about_file.h"
#include "host/io/this_code.h"
#include "host/mesh/cad/import.h"
#include "host/mesh/formats.h"
#include "host/mesh/readers.h"
#include "host/mesh/worker/serve.h"
#include "host/server/server.h"

namespace shapedex::server {
namespace {

// In the worker. Formats that need a third-party importer go on to a worker of its own.
RawMesh read_upload(ModelFile& file) {
  if (packing_of(file.name) != Packing::kNone)
    file = only_model_in(file.name, std::move(file.bytes));
  RawMesh mesh = read_model(file);
  if (mesh.faces.size() > kMostUploadTriangles || mesh.vertices.size() > 3 * kMostUploadTriangles) {
    throw DataError(fmt::format("it has over {} triangles or {} points, the limit for an upload",
                                kMostUploadTriangles, 3 * kMostUploadTriangles));
  }
  return mesh;
}

}  // namespace

int run_upload_worker() {
  keep_no_cad_meshes();
  return serve(read_upload);
}

// The server's own program is the worker, so it has every reader.
UploadParser::UploadParser(unsigned threads, const Limits& limits)
    : workers_(file_of_this_code(),
               {.seconds = limits.seconds, .seconds_per_megabyte = 0, .bytes_per_byte = 20}),
      queue_(threads, limits.queue) {}

Mesh UploadParser::parse(const std::string& name, Body body, const Deadline& deadline) {
  return queue_.run(deadline, [this, name, body = std::move(body)] {
    const auto refuse = [](std::string_view reference) -> Companion {
      throw DataError(fmt::format(
          "it refers to another file, {}; send both in a .zip, or a format that is whole, as .glb",
          reference));
    };
    return about_file(name, [&] {
      return Mesh(
          prepare(workers_.import({std::string(base_name(name)), std::move(*body), refuse})));
    });
  });
}

}  // namespace shapedex::server
