#include "host/io/marked_file.h"

#include <fcntl.h>
#include <fmt/core.h>

#include "host/io/output_list.h"

namespace shapedex {
namespace {

std::string heading(MarkPlace place, std::uint64_t hash) {
  return fmt::format("{}Written by shapedex, which may replace it until it is edited. {:016x}{}\n",
                     place.before, hash, place.after);
}

std::string heading_for(const fs::path& file, MarkPlace place) {
  return heading(place, file_hash(file, heading(place, 0).size()));
}

}  // namespace

MarkedFile::MarkedFile(const fs::path& path, MarkPlace place) : OutputFile(path), place_(place) {
  write(heading(place, 0));
}

void MarkedFile::commit() {
  const fs::path& draft = finish();
  const std::string text = heading_for(draft, place_);
  File(draft, O_WRONLY).write_at(0, std::as_bytes(std::span(text)));
  OutputFile::commit();
}

std::size_t MarkedFile::size_of(MarkPlace place) { return heading(place, 0).size(); }

void MarkedFile::check(const fs::path& path, MarkPlace place, std::string_view what) {
  require_folder_of(path);
  if (!fs::is_directory(path) && !holds_something(path)) return;
  if (fs::is_regular_file(path)) {
    std::string start = heading(place, 0);
    start.resize(File(path, O_RDONLY).read_at(0, std::as_writable_bytes(std::span(start))));
    if (start == heading_for(path, place)) return;
  }
  refuse_to_overwrite(path, fmt::format("{} as shapedex wrote it", what));
}

}  // namespace shapedex
