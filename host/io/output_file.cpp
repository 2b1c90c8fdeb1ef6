#include "host/io/output_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "shapedex/error.h"

namespace shapedex {

fs::path with_suffix(fs::path path, std::string_view suffix) { return path += suffix; }

bool holds_something(const fs::path& path) {
  std::error_code error;
  return fs::exists(fs::symlink_status(path, error)) && !fs::is_empty(path, error);
}

void require_folder_of(const fs::path& file) {
  std::error_code error;
  if (!file.has_parent_path() || fs::is_directory(file.parent_path(), error)) return;
  throw FileError(fmt::format("cannot write {}: its folder does not exist", file.string()));
}

void refuse_to_overwrite(const fs::path& path, std::string_view what) {
  throw UsageError(
      fmt::format("{} exists and is not {}; it was left alone. Move it, or choose another output",
                  path.string(), what));
}

OutputFile::OutputFile(fs::path path)
    : path_(std::move(path)),
      file_(with_suffix(path_, fmt::format(".shapedex-{}.tmp", getpid())),
            O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW) {}

OutputFile::~OutputFile() { unlink(file_.path().c_str()); }

void OutputFile::write(std::string_view bytes) {
  constexpr std::size_t kBufferBytes = std::size_t{1} << 20;
  buffer_ += bytes;
  if (buffer_.size() >= kBufferBytes) flush();
}

void OutputFile::write_lines(std::span<const std::string> lines) {
  for (const std::string& line : lines) {
    write(line);
    write("\n");
  }
}

void OutputFile::flush() {
  file_.write_at(written_, std::as_bytes(std::span(buffer_)));
  written_ += buffer_.size();
  buffer_.clear();
}

const fs::path& OutputFile::finish() {
  flush();
  file_.sync();
  return file_.path();
}

void OutputFile::commit() {
  if (rename(finish().c_str(), path_.c_str()) != 0) throw_file_error("write", path_);
}

}  // namespace shapedex
