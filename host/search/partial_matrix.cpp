#include "host/search/partial_matrix.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <list>

#include "host/io/npy.h"
#include "host/io/output_list.h"

namespace shapedex {
namespace {

OutputList list_of(const fs::path& target) {
  return {with_suffix(target, OutputList::kEnding), "a matrix"};
}

File open_beside(const fs::path& target) {
  require_folder_of(target);
  const OutputList list = list_of(target);
  // Even a file that we will not write: someone else's would be read with our matrix.
  for (const fs::path& path :
       {target, row_names_path(target), column_names_path(target), own_columns_path(target)})
    list.require_replaceable(path.filename());
  File file(with_suffix(target, ".shapedex-partial"), O_RDWR | O_CREAT | O_NOFOLLOW);
  if (!file.try_lock()) throw FileError(target.string() + " is being written by another process");
  return file;
}

void truncate_to(const File& file, std::uint64_t size) {
  if (ftruncate(file.descriptor(), static_cast<off_t>(size)) != 0)
    throw_file_error("write", file.path());
}

}  // namespace

PartialMatrix::PartialMatrix(fs::path target, std::uint64_t rows, std::uint64_t columns,
                             std::uint64_t work_hash)
    : target_(std::move(target)),
      format_(matrix_format(target_)),
      rows_(rows),
      columns_(columns),
      header_(format_ == MatrixFormat::kNpy ? NpyHeader{"<f4", {rows, columns}}.bytes() : ""),
      file_(open_beside(target_)) {
  const std::size_t found =
      file_.read_at(offset_of(rows_, 0), std::as_writable_bytes(std::span(&trailer_, 1)));
  if (found != sizeof trailer_ || trailer_.work_hash != work_hash) {
    trailer_ = {work_hash, 0};
    truncate_to(file_, 0);
  }
  require_space();
  // Tiles arrive out of order, so a file that grew with them would be badly fragmented. Not every
  // file system can do this, and none has to.
  fallocate(file_.descriptor(), 0, 0, static_cast<off_t>(offset_of(rows_, 0)));
  file_.write_at(0, std::as_bytes(std::span(header_)));
  write_trailer();
}

void PartialMatrix::require_space() {
  constexpr std::uint64_t kTextBytesPerValue = 11;
  const std::uint64_t needed =
      offset_of(rows_, 0) +
      (format_ == MatrixFormat::kCsv ? kTextBytesPerValue * rows_ * columns_ : 0);
  const std::uint64_t available =
      fs::space(file_.path()).available + 512 * file_.status().st_blocks;
  if (needed <= available) return;
  if (trailer_.finished_rows == 0) fs::remove(file_.path());
  throw FileError(
      fmt::format("a {} x {} matrix needs {} MB, but the disk of {} has {} MB free; "
                  "`shapedex neighbors` lists the nearest models without one",
                  rows_, columns_, needed / 1'000'000, target_.string(), available / 1'000'000));
}

void PartialMatrix::write(Range rows, Range columns, std::span<const float> tile) const {
  if (columns.size() == columns_)
    return file_.write_at(offset_of(rows.begin, 0), std::as_bytes(tile));
  for (std::size_t row = 0; row < rows.size(); ++row) {
    file_.write_at(offset_of(rows.begin + row, columns.begin),
                   std::as_bytes(tile.subspan(row * columns.size(), columns.size())));
  }
}

// Only a hint: `mark_finished` reports what fails. Even this waits for a busy disk, so it has a
// thread of its own, which goes on while more rows are closed.
void PartialMatrix::close(std::uint64_t rows) {
  closed_rows_ = rows;
  if (write_back_.valid() &&
      write_back_.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
    return;
  write_back_ = std::async(std::launch::async, [this] {
    for (std::uint64_t started = 0; started != closed_rows_;) {
      started = closed_rows_;
      sync_file_range(file_.descriptor(), 0, static_cast<off_t>(offset_of(started, 0)),
                      SYNC_FILE_RANGE_WRITE);
    }
  });
}

void PartialMatrix::write_trailer() const {
  file_.write_at(offset_of(rows_, 0), std::as_bytes(std::span(&trailer_, 1)));
}

void PartialMatrix::mark_finished(std::uint64_t rows) {
  file_.sync();
  trailer_.finished_rows = rows;
  write_trailer();
}

void PartialMatrix::write_text(OutputFile& out) const {
  std::vector<float> values(columns_);
  for (std::uint64_t row = 0; row < rows_; ++row) {
    const auto bytes = std::as_writable_bytes(std::span(values));
    if (file_.read_at(offset_of(row, 0), bytes) != bytes.size())
      throw FileError(file_.path().string() + " was cut short");
    out.write(fmt::format("{}\n", fmt::join(values, ",")));
  }
}

void PartialMatrix::publish(std::span<const std::string> row_names,
                            std::span<const std::string> column_names,
                            const std::optional<std::vector<std::string>>& own_columns) {
  // The disk catches up meanwhile.
  const std::uint64_t hash =
      format_ == MatrixFormat::kCsv ? 0 : file_hash(file_.path(), 0, offset_of(rows_, 0));
  mark_finished(rows_);
  std::list<OutputFile> texts;
  std::vector<OutputList::Staged> files;
  const auto add = [&](const fs::path& path, const fs::path& staged) {
    files.push_back({path.filename(), staged, file_hash(staged)});
  };
  const auto add_names = [&](const fs::path& path, std::span<const std::string> names) {
    texts.emplace_back(path).write_lines(names);
    add(path, texts.back().finish());
  };
  add_names(row_names_path(target_), row_names);
  add_names(column_names_path(target_), column_names);
  if (own_columns) add_names(own_columns_path(target_), *own_columns);
  // The matrix comes last, so that it never stands without its names.
  if (format_ == MatrixFormat::kCsv) {
    write_text(texts.emplace_back(target_));
    add(target_, texts.back().finish());
  } else {
    truncate_to(file_, offset_of(rows_, 0));
    files.push_back({target_.filename(), file_.path(), hash});
  }
  try {
    list_of(target_).replace(files);
  } catch (const UsageError&) {
    write_trailer();  // Someone took the place meanwhile. The work is kept for another try.
    throw;
  }
  if (format_ == MatrixFormat::kCsv) fs::remove(file_.path());
}

}  // namespace shapedex
