#include "host/io/output_list.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "host/io/hash.h"
#include "host/io/output_file.h"
#include "host/io/text.h"

namespace shapedex {
namespace {

constexpr std::size_t kPieceBytes = std::size_t{1} << 20;

}  // namespace

std::uint64_t contents_hash(std::string_view bytes) {
  std::uint64_t hash = 0;
  for (std::size_t at = 0; at < bytes.size(); at += kPieceBytes)
    hash = short_hash(bytes.substr(at, kPieceBytes), hash);
  return hash;
}

std::uint64_t file_hash(const fs::path& file, std::uint64_t start, std::uint64_t end) {
  const File in(file, O_RDONLY);
  std::string piece(std::min<std::uint64_t>(kPieceBytes, in.size()), '\0');
  std::uint64_t hash = 0;
  for (std::uint64_t at = start;; at += kPieceBytes) {
    const std::size_t wanted = std::min<std::uint64_t>(piece.size(), end - std::min(at, end));
    const std::size_t size = in.read_at(at, std::as_writable_bytes(std::span(piece).first(wanted)));
    if (size == 0) return hash;
    hash = short_hash({piece.data(), size}, hash);
  }
}

OutputList::OutputList(fs::path file, std::string kind)
    : file_(std::move(file)), kind_(std::move(kind)) {
  if (!fs::exists(fs::symlink_status(file_))) return;
  const std::string text = fs::is_regular_file(file_) ? read_file(file_) : "";
  std::string_view rest = text;
  if (take_line(rest) != kind_) {
    refuse_to_overwrite(file_, fmt::format("a list of what shapedex wrote as {}", kind_));
  }
  while (!rest.empty()) {
    const std::string_view line = take_line(rest);
    std::uint64_t hash = 0;
    const char* const end = std::from_chars(line.begin(), line.end(), hash, 16).ptr;
    const std::string name(std::min(end + 1, line.end()), line.end());
    if (takes(name)) hashes_.emplace(name, hash);
  }
}

bool OutputList::takes(const fs::path& name) {
  return name.is_relative() && !name.empty() && !name.native().starts_with(".shapedex-") &&
         std::ranges::none_of(name,
                              [](const fs::path& part) { return part == ".." || part == "."; });
}

bool OutputList::is_as_listed(const std::string& name) const {
  const auto [first, last] = hashes_.equal_range(name);
  if (first == last || !fs::is_regular_file(fs::symlink_status(path_of(name)))) return false;
  const std::uint64_t hash = file_hash(path_of(name));
  return std::any_of(first, last, [&](const auto& entry) { return entry.second == hash; });
}

void OutputList::require_replaceable(const std::string& name) const {
  const fs::file_status status = fs::symlink_status(path_of(name));
  if (!fs::exists(status) || (fs::is_regular_file(status) && fs::is_empty(path_of(name)))) return;
  if (is_as_listed(name)) return;
  refuse_to_overwrite(path_of(name), hashes_.contains(name) ? "as shapedex wrote it"
                                                            : "on record as written by shapedex");
}

void OutputList::write(const Hashes& hashes) const {
  OutputFile out(file_);
  out.write(kind_ + '\n');
  for (const auto& [name, hash] : hashes) out.write(fmt::format("{:016x} {}\n", hash, name));
  out.commit();
}

void OutputList::replace(std::span<const Staged> files) const {
  std::set<std::string> old;
  for (const auto& [name, hash] : hashes_) {
    if (is_as_listed(name)) old.insert(name);
  }
  Hashes fresh;
  for (const Staged& file : files) {
    if (!old.contains(file.name)) require_replaceable(file.name);
    fresh.emplace(file.name, file.hash);
  }
  // Until the last file has moved, either version of each may be there.
  Hashes both = hashes_;
  both.insert(fresh.begin(), fresh.end());
  write(both);
  // A name sorts before its extensions, so a matrix goes before the names of its rows.
  for (const std::string& name : old) fs::remove(path_of(name));
  for (const Staged& file : files) {
    if (file.name.find('/') != std::string::npos)
      fs::create_directories(path_of(file.name).parent_path());
    fs::rename(file.path, path_of(file.name));
  }
  if (both != fresh) write(fresh);
}

}  // namespace shapedex
