#include "host/duplicates/mesh_store.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

namespace shapedex::duplicates {
namespace {

// The vertices and then the faces follow it.
struct Header {
  std::uint64_t vertices, faces;
  Vertex origin;
  double unit;
};

File nameless_file() {
  std::string path = fs::temp_directory_path() / "shapedex-XXXXXX";
  const int descriptor = mkstemp(path.data());
  if (descriptor < 0) throw_file_error("create", path);
  File file(path, O_RDWR);
  close(descriptor);
  unlink(path.c_str());
  return file;
}

}  // namespace

MeshStore::MeshStore(std::span<const Shape* const> wanted, Job& job) {
  std::vector<const Shape*> members;
  for (const Shape* shape : wanted) {
    const Snapshot& snapshot = *shape->snapshot;
    if (snapshot.roots.name_of(file_on_disk(snapshot, shape->models[0])) != shape->name())
      members.push_back(shape);
  }
  if (!members.empty()) unpack(members, job);
}

void MeshStore::unpack(std::span<const Shape* const> members, Job& job) {
  const File& file = scratch_.emplace(nameless_file());
  std::mutex mutex;
  std::uint64_t end = 0;
  read_shapes(members, job, [&](std::size_t member, const PreparedMesh& mesh) {
    const Header header{mesh.vertices.size(), mesh.faces.size(), mesh.origin, mesh.unit};
    const std::lock_guard lock(mutex);
    offsets_.emplace(members[member], end);
    const std::array<std::span<const std::byte>, 3> parts{std::as_bytes(std::span(&header, 1)),
                                                          std::as_bytes(std::span(mesh.vertices)),
                                                          std::as_bytes(std::span(mesh.faces))};
    for (const std::span<const std::byte> part : parts) {
      file.write_at(end, part);
      end += part.size();
    }
  });
}

PreparedMesh MeshStore::load(const Shape& shape) const {
  const auto unpacked = offsets_.find(&shape);
  if (unpacked == offsets_.end()) {
    const Roots& roots = shape.snapshot->roots;
    const Place place = roots.place_of_name(shape.name());
    ModelFile file = open_model(roots[place.root].path, place.path);
    Item item;
    item.file_hash = hash_of(file);
    parse_item(item, std::move(file));
    if (item.shape_hash != shape.contents()) throw DataError(std::string(kChanged));
    return std::move(item.mesh);
  }
  std::uint64_t offset = unpacked->second;
  const auto read = [&](auto values) {
    if (scratch_->read_at(offset, std::as_writable_bytes(values)) < values.size_bytes())
      throw FileError("a temporary file was cut short");
    offset += values.size_bytes();
  };
  Header header{};
  read(std::span(&header, 1));
  PreparedMesh mesh;
  mesh.origin = header.origin;
  mesh.unit = header.unit;
  mesh.vertices.resize(header.vertices);
  mesh.faces.resize(header.faces);
  read(std::span(mesh.vertices));
  read(std::span(mesh.faces));
  return mesh;
}

}  // namespace shapedex::duplicates
