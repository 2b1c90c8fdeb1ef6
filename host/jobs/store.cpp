#include "host/jobs/store.h"

#include <fcntl.h>
#include <fmt/core.h>

#include "host/io/hash.h"
#include "host/io/output_file.h"
#include "host/io/output_list.h"
#include "host/io/text.h"
#include "shapedex/error.h"

namespace shapedex::jobs {
namespace {

constexpr std::string_view kOwnFolder = ".shapedex";

// A folder's own writer guards its files, so their sizes and times are enough to tell a change.
std::string contents_of(const fs::path& output) {
  if (fs::is_regular_file(output)) return fmt::format("{:x}", file_hash(output));
  if (!fs::is_directory(output)) return "";
  std::uint64_t sum = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(output)) {
    if (!entry.is_regular_file()) continue;
    sum += short_hash(fmt::format("{} {} {}", entry.path().lexically_relative(output).native(),
                                  entry.file_size(),
                                  entry.last_write_time().time_since_epoch().count()));
  }
  return fmt::format("folder {:x}", sum);
}

}  // namespace

std::string fingerprint_of(std::string_view text) {
  const ContentHash hash = content_hash(text);
  return fmt::format("{:016x}{:016x}", hash[1], hash[0]);
}

Store::Store(fs::path folder, const Options& options)
    : folder_(std::move(folder)), options_(&options) {
  if (fs::exists(folder_) && !fs::is_directory(folder_)) refuse_to_overwrite(folder_, "a folder");
}

void Store::open() {
  fs::create_directories(folder_ / kOwnFolder / "cache");
  if (!lock_.emplace(folder_ / kOwnFolder, O_RDONLY | O_DIRECTORY).try_lock())
    throw FileError(folder_.string() + " is being written by another run");
}

fs::path Store::entry_path(const fs::path& output) const {
  return folder_ / kOwnFolder / "outputs" /
         fingerprint_of(output.lexically_relative(folder_).native());
}

std::optional<Store::Entry> Store::entry_of(const fs::path& output) const {
  if (!fs::exists(entry_path(output))) return std::nullopt;
  const std::string text = read_file(entry_path(output));
  std::string_view rest = text;
  const std::string_view fingerprint = take_line(rest);
  return Entry{std::string(fingerprint), std::string(rest)};
}

void Store::write(const fs::path& output, const Entry& entry) const {
  write_whole(entry_path(output), entry.fingerprint + '\n' + entry.contents);
}

void Store::check(const fs::path& output) const {
  if (holds_something(output) && !entry_of(output))
    refuse_to_overwrite(output, "an output of this job");
}

std::string Store::origin_of(const fs::path& output) const {
  return entry_of(output).value_or(Entry()).fingerprint;
}

bool Store::is_current(const fs::path& output, const std::string& fingerprint) const {
  const std::optional<Entry> entry = entry_of(output);
  return entry && entry->fingerprint == fingerprint && entry->contents == contents_of(output);
}

void Store::claim(const fs::path& output) const {
  check(output);
  if (fs::is_regular_file(output)) {
    if (holds_something(output) && entry_of(output)->contents != contents_of(output)) {
      set_aside(output, "it is not as the last run left it");
    } else {
      fs::remove(output);
    }
  } else if (holds_something(output) && !fs::exists(output / OutputList::kEnding)) {
    set_aside(output, "it has no list of the files that shapedex wrote");
  }
  write(output, {});
  fs::create_directories(output.parent_path());
}

void Store::set_aside(const fs::path& output, std::string_view why) const {
  fs::path kept;
  for (int number = 1; kept.empty() || fs::exists(fs::symlink_status(kept)); ++number) {
    kept = output.parent_path() /
           fmt::format("{}.kept-{}{}", output.stem().string(), number, output.extension().string());
  }
  fs::rename(output, kept);
  if (options_->note)
    options_->note(
        fmt::format("{} is now {}, because {}", output.string(), kept.filename().string(), why));
}

void Store::record(const fs::path& output, const std::string& fingerprint) const {
  write(output, {fingerprint, contents_of(output)});
}

fs::path Store::cache_path(const std::string& name) const {
  return folder_ / kOwnFolder / "cache" / name;
}

void Store::write_whole(const fs::path& path, std::string_view bytes) {
  fs::create_directories(path.parent_path());
  OutputFile out(path);
  out.write(bytes);
  out.commit();
}

}  // namespace shapedex::jobs
