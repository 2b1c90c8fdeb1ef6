#include "host/io/output_folder.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "host/io/hash.h"
#include "host/io/output_file.h"
#include "host/io/text.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

constexpr std::string_view kStageName = ".shapedex-partial";
constexpr std::size_t kPieceBytes = std::size_t{1} << 20;

std::uint64_t pieces_hash(std::string_view bytes) {
  std::uint64_t hash = 0;
  for (std::size_t at = 0; at < bytes.size(); at += kPieceBytes)
    hash = short_hash(bytes.substr(at, kPieceBytes), hash);
  return hash;
}

bool stays_inside(const fs::path& name) {
  return name.is_relative() && !name.empty() && !name.native().starts_with(".shapedex-") &&
         std::ranges::none_of(name,
                              [](const fs::path& part) { return part == ".." || part == "."; });
}

}  // namespace

std::uint64_t file_hash(const fs::path& file) {
  const File in(file, O_RDONLY);
  std::string piece(std::min<std::uint64_t>(kPieceBytes, in.size()), '\0');
  std::uint64_t hash = 0;
  for (std::uint64_t at = 0;; at += kPieceBytes) {
    const std::size_t size = in.read_at(at, std::as_writable_bytes(std::span(piece)));
    if (size == 0) return hash;
    hash = short_hash({piece.data(), size}, hash);
  }
}

OutputFolder::List OutputFolder::read_list(const fs::path& folder, const std::string& kind) {
  const std::string what = fmt::format("a folder that shapedex wrote as {}", kind);
  if (!fs::is_regular_file(folder / kListName)) {
    if (fs::is_regular_file(folder) || holds_something(folder)) refuse_to_overwrite(folder, what);
    return {};
  }
  const std::string text = read_file(folder / kListName);
  std::string_view rest = text;
  if (take_line(rest) != kind) refuse_to_overwrite(folder, what);
  List list;
  while (!rest.empty()) {
    const std::string_view line = take_line(rest);
    std::uint64_t hash = 0;
    const char* const end = std::from_chars(line.begin(), line.end(), hash, 16).ptr;
    const std::string name(std::min(end + 1, line.end()), line.end());
    if (stays_inside(name)) list.emplace(name, hash);
  }
  return list;
}

void OutputFolder::check(const fs::path& folder, const std::string& kind) {
  read_list(folder, kind);
}

OutputFolder::OutputFolder(fs::path folder, std::string kind)
    : folder_(std::move(folder)), kind_(std::move(kind)) {
  check(folder_, kind_);
  fs::create_directories(folder_);
  if (!lock_.emplace(folder_, O_RDONLY | O_DIRECTORY).try_lock())
    throw FileError(folder_.string() + " is being written by another process");
  if (!fs::exists(folder_ / kListName)) write_list({});
  fs::remove_all(folder_ / kStageName);
  fs::create_directory(folder_ / kStageName);
}

OutputFolder::~OutputFolder() {
  std::error_code ignored;
  fs::remove_all(folder_ / kStageName, ignored);
}

fs::path OutputFolder::staged(const std::string& name) const {
  if (!stays_inside(name)) throw DataError(fmt::format("a file cannot be called '{}'", name));
  fs::path path = folder_ / kStageName / name;
  if (name.find('/') != std::string::npos) fs::create_directories(path.parent_path());
  return path;
}

void OutputFolder::add(const std::string& name) {
  const std::uint64_t hash = file_hash(staged(name));
  const std::lock_guard lock(mutex_);
  written_.emplace(name, hash);
}

void OutputFolder::write(const std::string& name, std::string_view bytes) {
  File(staged(name), O_WRONLY | O_CREAT | O_EXCL).write_at(0, std::as_bytes(std::span(bytes)));
  const std::uint64_t hash = pieces_hash(bytes);
  const std::lock_guard lock(mutex_);
  written_.emplace(name, hash);
}

void OutputFolder::write_list(const List& list) const {
  OutputFile out(folder_ / kListName);
  out.write(kind_ + '\n');
  for (const auto& [name, hash] : list) out.write(fmt::format("{:016x} {}\n", hash, name));
  out.commit();
}

bool OutputFolder::is_as_listed(const List& list, const std::string& name) const {
  const auto [first, last] = list.equal_range(name);
  if (first == last || !fs::is_regular_file(fs::symlink_status(folder_ / name))) return false;
  const std::uint64_t hash = file_hash(folder_ / name);
  return std::any_of(first, last, [&](const auto& entry) { return entry.second == hash; });
}

void OutputFolder::commit() {
  const List old = read_list(folder_, kind_);
  for (const auto& [name, hash] : written_) {
    if (fs::exists(fs::symlink_status(folder_ / name)) && !is_as_listed(old, name))
      refuse_to_overwrite(folder_ / name, "as shapedex wrote it");
  }
  // Until the last file has moved, either version of each may be there.
  List both = old;
  both.insert(written_.begin(), written_.end());
  write_list(both);
  for (const auto& [name, hash] : old) {
    if (!written_.contains(name) && is_as_listed(old, name)) fs::remove(folder_ / name);
  }
  for (const auto& [name, hash] : written_) {
    if (name.find('/') != std::string::npos) fs::create_directories((folder_ / name).parent_path());
    fs::rename(folder_ / kStageName / name, folder_ / name);
  }
  write_list(written_);
}

}  // namespace shapedex
