#include "host/io/file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <system_error>

#include "shapedex/error.h"

namespace shapedex {

void throw_file_error(std::string_view action, const fs::path& path) {
  const std::string reason = std::generic_category().message(errno);
  throw FileError(fmt::format("cannot {} {}: {}", action, path.string(), reason));
}

File::File(fs::path path, int flags)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) throw_file_error("open", path_);
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

struct stat File::status() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) throw_file_error("read", path_);
  return status;
}

std::size_t File::read_at(std::uint64_t offset, std::span<std::byte> into) const {
  std::size_t done = 0;
  while (done < into.size()) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(pread(descriptor_, &into[done], into.size() - done, offset + done));
    if (count < 0) throw_file_error("read", path_);
    if (count == 0) break;
    done += count;
  }
  return done;
}

void File::write_at(std::uint64_t offset, std::span<const std::byte> bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(pwrite(descriptor_, &bytes[done], bytes.size() - done, offset + done));
    if (count < 0) throw_file_error("write", path_);
    done += count;
  }
}

void File::sync() const {
  if (fsync(descriptor_) != 0) throw_file_error("write", path_);
}

bool File::try_lock(bool shared) const {
  if (flock(descriptor_, (shared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0) return true;
  if (errno != EWOULDBLOCK) throw_file_error("lock", path_);
  return false;
}

std::string read_file(const fs::path& path, std::uint64_t limit) {
  const File file(path, O_RDONLY | O_NONBLOCK);  // Opening a named pipe must not wait for a writer.
  const struct stat status = file.status();
  if (!S_ISREG(status.st_mode)) throw FileError(path.string() + " is not a regular file");
  if (static_cast<std::uint64_t>(status.st_size) > limit) {
    throw DataError(fmt::format("{} bytes is over the limit of {}", status.st_size, limit));
  }
  std::string bytes(status.st_size, '\0');
  bytes.resize(file.read_at(0, std::as_writable_bytes(std::span(bytes))));
  return bytes;
}

}  // namespace shapedex
