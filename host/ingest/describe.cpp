#include "host/ingest/describe.h"

#include <tbb/parallel_invoke.h>

#include "host/mesh/size.h"

namespace shapedex {

std::vector<StoredShape> describe_items(const Encoder& encoder, std::span<const Item> batch,
                                        kernels::Backend& backend) {
  std::vector<StoredShape> shapes(batch.size());
  const auto measure = [&] {
    for (std::size_t i = 0; i < batch.size(); ++i) {
      shapes[i].size = size_of(batch[i].mesh);
      for (const auto& [label, count, centre, mesh] : batch[i].parts)
        shapes[i].parts.push_back({0, 0, label, count, centre, size_of(mesh)});
    }
  };
  std::vector<Record> records;
  const auto describe = [&] { records = encoder.describe_stored(backend, meshes_of(batch)); };
  // Measuring takes one thread, for which the others would wait.
  constexpr std::size_t kLargeMeshFaces = 100'000;
  if (batch[0].mesh.faces.size() > kLargeMeshFaces) {
    tbb::parallel_invoke(describe, measure);
  } else {
    measure();
    describe();
  }
  auto record = std::make_move_iterator(records.begin());
  for (StoredShape& shape : shapes) {
    const auto count = 1 + std::ssize(shape.parts);
    shape.records.assign(record, record + count);
    record += count;
  }
  return shapes;
}

}  // namespace shapedex
