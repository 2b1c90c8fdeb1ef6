#include "host/duplicates/mesh_store.h"

#include "host/io/packet.h"

namespace shapedex::duplicates {

MeshSource source_of(const Snapshot& snapshot, std::uint32_t model) {
  Place place = snapshot.roots.place_of_name(std::string(snapshot.listing->name(model)));
  return {snapshot.roots[place.root].path,
          std::move(place.path),
          snapshot.listing->contents()[snapshot.listing->file_of(model)],
          {}};
}

PreparedMesh load(const MeshSource& source) {
  Item item;
  PreparedMesh& mesh = item.mesh;
  if (source.packed.empty()) {
    ModelFile file = open_model(source.root, source.path);
    item.file_hash = hash_of(file);
    parse_item(item, std::move(file));
    if (item.shape_hash != source.contents) throw DataError(std::string(kChanged));
  } else {
    Unpacker(source.packed).read(mesh);
  }
  return std::move(mesh);
}

MeshStore::MeshStore(std::span<const Shape* const> wanted, Call& call) : call_(call) {
  std::vector<const Shape*> members;
  for (const Shape* shape : wanted) {
    if (is_in_archive(*shape->snapshot, shape->models[0])) members.push_back(shape);
  }
  if (members.empty()) return;
  unpacked_.emplace(fs::temp_directory_path() / "shapedex");
  read_shapes(members, call_, [&](const Shape& shape, const PreparedMesh& mesh) {
    unpacked_->add(&shape, Packer().put(mesh).seal());
  });
}

MeshSource MeshStore::source_of(const Shape& shape) const {
  MeshSource source = duplicates::source_of(*shape.snapshot, shape.models[0]);
  if (unpacked_) source.packed = unpacked_->read(&shape);
  return source;
}

void MeshStore::mark_unreadable(const Shape& shape, std::string_view cause) {
  const std::lock_guard lock(mutex_);
  if (!unreadable_.insert(&shape).second) return;
  call_.skipped(shape.name(), cause);
  for (const std::uint32_t model : std::span(shape.models).subspan(1))
    call_.skipped(shape.snapshot->listing->names()[model], kCopyUnreadable);
}

bool MeshStore::is_unreadable(const Shape& shape) const {
  const std::lock_guard lock(mutex_);
  return unreadable_.contains(&shape);
}

}  // namespace shapedex::duplicates
