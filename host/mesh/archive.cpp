#include "host/mesh/archive.h"

#include <algorithm>
#include <utility>

#include "host/mesh/references.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

ModelFile member_file(const std::string& archive, const std::string& member, std::string bytes,
                      const std::shared_ptr<MemberFinder>& finder) {
  return {archive + '/' + member, std::move(bytes),
          [archive, member, finder](std::string_view reference) {
            const std::string path = resolve_reference(member, reference);
            return Companion{archive + '/' + path, finder->read(path)};
          }};
}

}  // namespace

Archive::Archive(const std::filesystem::path& root, std::string_view path_below_root)
    : Archive(std::string(path_below_root), ByteSource::of_file(root / path_below_root)) {}

Archive::Archive(std::string name, ByteSource source)
    : name_(std::move(name)),
      source_(std::move(source)),
      finder_(std::make_shared<MemberFinder>(source_, name_, MemberFinder::Use::kOften)) {}

std::optional<Archive::Member> Archive::next() {
  const auto& entry = current_ = walk_.next();
  if (!entry) return std::nullopt;
  // An archive shows up here only if it cannot be entered; reading it gives the cause.
  const bool wanted = kind_of(entry->path) != FileKind::kOther || !entry->has_name;
  return Member{entry->path, wanted ? FileKind::kMesh : FileKind::kOther,
                std::min(entry->size, kMaxFileBytes)};
}

ModelFile Archive::read() {
  const std::optional<ArchiveReader::Entry> entry = std::exchange(current_, std::nullopt);
  if (!entry) throw UsageError("an archive's member can be read once, after next() has named it");
  return member_file(name_, entry->path,
                     entry->same_as.empty() ? walk_.read() : finder_->read(entry->same_as),
                     finder_);
}

ModelFile open_member(const std::filesystem::path& root, std::string_view archive_below_root,
                      const std::string& member) {
  const std::string name(archive_below_root);
  const auto finder = std::make_shared<MemberFinder>(ByteSource::of_file(root / name), name,
                                                     MemberFinder::Use::kOnce);
  return member_file(name, member, finder->read(member), finder);
}

}  // namespace shapedex
