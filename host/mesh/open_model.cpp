#include <fmt/core.h>

#include "host/io/file.h"
#include "host/mesh/archive.h"
#include "host/mesh/byte_source.h"
#include "host/mesh/formats.h"
#include "host/mesh/gltf/glb.h"
#include "host/mesh/model_file.h"
#include "host/mesh/references.h"
#include "host/mesh/unicode.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

std::string read_whole(const ByteSource& source) {
  if (source.size > kMaxFileBytes) {
    throw DataError(fmt::format("{} bytes is over the limit of {}", source.size, kMaxFileBytes));
  }
  return source.read(0, source.size);
}

// A symbolic link can lead out of the root as well as ".." can.
bool stays_inside(const fs::path& root, const fs::path& file) {
  std::error_code error;
  const fs::path real_file = fs::canonical(file, error);
  if (error) return true;  // Opening it will fail, and say why.
  const fs::path real_root = fs::canonical(root / ".", error);
  return !error && *real_file.lexically_relative(real_root).begin() != "..";
}

// Copying to or from a Mac changes how a file's accents are spelled, but not the references to it.
std::string find_companion(const fs::path& root, std::string_view model,
                           std::string_view reference) {
  std::string path = resolve_reference(model, reference);
  std::error_code absent;
  if (fs::exists(root / path, absent)) return path;
  for (const NormalForm form : {NormalForm::kComposed, NormalForm::kDecomposed}) {
    std::string other =
        resolve_reference(model, in_normal_form(reference, form).value_or(std::string(reference)));
    if (fs::exists(root / other, absent)) return other;
  }
  return path;
}

ModelFile only_model_of(Archive&& archive) {
  std::optional<ModelFile> model;
  while (const auto member = archive.next()) {
    if (member->kind != FileKind::kMesh) continue;
    if (model) throw DataError("it holds several models; name one, such as " + model->name);
    model = archive.read();
  }
  if (!model) throw DataError("the archive holds no model");
  return std::move(*model);
}

ModelFile open_file(const fs::path& root, const std::string& name) {
  if (const std::size_t length = archive_length(root, name); length != std::string::npos) {
    return open_member(root, name.substr(0, length), name.substr(length + 1));
  }
  const ByteSource source = ByteSource::of_file(root / name);
  std::optional<std::string> lean;
  if (has_ending(name, ".glb .vrm ")) lean = gltf::read_lean_glb(source);
  return {name, lean ? std::move(*lean) : read_whole(source),
          [root, name](std::string_view reference) {
            const std::string path = find_companion(root, name, reference);
            if (!stays_inside(root, root / path)) refuse_outside_reference(reference);
            return Companion{path, read_whole(ByteSource::of_file(root / path))};
          }};
}

// Opens the file that has the whole name or, if there is none, the one before its label.
template <class Open>
ModelFile open_file_or_part(const fs::path& root, const std::string& name, const Open& open) {
  const std::string file(without_label(name));
  if (file.size() == name.size()) return open(name);
  if (std::error_code absent; fs::exists(fs::symlink_status(root / name, absent)))
    return open(name);
  // Only looking through an archive tells whether it has a member of that name.
  if (format_of(name) != nullptr && archive_length(root, name) != std::string::npos) {
    try {
      return open(name);
    } catch (const DataError& error) {
      if (!std::string_view(error.what()).starts_with(kNoSuchMember)) throw;
    }
  }
  ModelFile model = open(file);
  model.part = name.substr(file.size() + 1);
  return model;
}

}  // namespace

std::string_view without_label(std::string_view path) {
  const std::size_t mark = path.rfind('#');
  if (mark == path.npos || mark + 1 == path.size() || path.find('/', mark) != path.npos)
    return path;
  const std::string_view file = path.substr(0, mark);
  return format_of(file) != nullptr || packing_of(file) != Packing::kNone ? file : path;
}

std::size_t archive_length(const fs::path& root, std::string_view path) {
  std::size_t slash = path.find('/');
  for (std::error_code absent; slash != std::string_view::npos; slash = path.find('/', slash + 1)) {
    const std::string_view part = path.substr(0, slash);
    if (packing_of(part) != Packing::kNone && fs::is_regular_file(root / part, absent)) break;
  }
  return slash;
}

ModelFile open_model(const fs::path& root, std::string_view path_below_root) {
  return open_file_or_part(root, std::string(path_below_root),
                           [&](const std::string& name) { return open_file(root, name); });
}

ModelFile open_lone_model(const fs::path& path) {
  const std::string& whole = path.native();
  const fs::path file = whole.substr(0, archive_length({}, whole));
  const std::string name = file.filename().string() + whole.substr(file.native().size());
  const fs::path folder = file.parent_path();
  return open_file_or_part(folder, name, [&](const std::string& chosen) {
    const bool is_archive = file == path && packing_of(chosen) != Packing::kNone;
    return is_archive ? only_model_of(Archive(folder, chosen)) : open_file(folder, chosen);
  });
}

ModelFile only_model_in(std::string name, std::string bytes) {
  return only_model_of(Archive(std::move(name), ByteSource::of_string(std::move(bytes))));
}

}  // namespace shapedex
