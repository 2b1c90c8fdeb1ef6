#include "host/io/output_folder.h"

#include <fcntl.h>
#include <fmt/core.h>

#include "host/io/output_file.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

constexpr std::string_view kStageName = ".shapedex-partial";

}  // namespace

void OutputFolder::check(const fs::path& folder, const std::string& kind) {
  if (fs::is_regular_file(folder / OutputList::kEnding)) {
    OutputList(folder / OutputList::kEnding, kind);
  } else if (fs::is_regular_file(folder) || holds_something(folder)) {
    refuse_to_overwrite(folder, fmt::format("a folder that shapedex wrote as {}", kind));
  }
}

OutputFolder::OutputFolder(fs::path folder, std::string kind)
    : folder_(std::move(folder)), kind_(std::move(kind)) {
  check(folder_, kind_);
  fs::create_directories(folder_);
  if (!lock_.emplace(folder_, O_RDONLY | O_DIRECTORY).try_lock())
    throw FileError(folder_.string() + " is being written by another process");
  if (const fs::path list = folder_ / OutputList::kEnding; !fs::exists(list))
    OutputList(list, kind_).replace({});
  fs::remove_all(folder_ / kStageName);
  fs::create_directory(folder_ / kStageName);
}

OutputFolder::~OutputFolder() {
  std::error_code ignored;
  fs::remove_all(folder_ / kStageName, ignored);
}

fs::path OutputFolder::staged(const std::string& name) const {
  if (!OutputList::takes(name)) throw DataError(fmt::format("a file cannot be called '{}'", name));
  fs::path path = folder_ / kStageName / name;
  if (name.find('/') != std::string::npos) fs::create_directories(path.parent_path());
  return path;
}

void OutputFolder::require_only_ours() const {
  const OutputList list(folder_ / OutputList::kEnding, kind_);
  for (const fs::path& path : fs::directory_iterator(folder_)) {
    if (OutputList::takes(path.filename())) list.require_replaceable(path.filename());
  }
}

void OutputFolder::add(const std::string& name) {
  OutputList::Staged file{name, staged(name), file_hash(staged(name))};
  const std::lock_guard lock(mutex_);
  written_.push_back(std::move(file));
}

void OutputFolder::write(const std::string& name, std::string_view bytes) {
  OutputList::Staged file{name, staged(name), contents_hash(bytes)};
  File(file.path, O_WRONLY | O_CREAT | O_EXCL).write_at(0, std::as_bytes(std::span(bytes)));
  const std::lock_guard lock(mutex_);
  written_.push_back(std::move(file));
}

void OutputFolder::commit() { OutputList(folder_ / OutputList::kEnding, kind_).replace(written_); }

}  // namespace shapedex
