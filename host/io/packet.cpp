#include "host/io/packet.h"

#include <algorithm>

#include "host/io/hash.h"
#include "shapedex/error.h"

namespace shapedex {
namespace {

std::uint64_t checksum_of(std::string_view bytes) {
  return short_hash(bytes, short_hash(SHAPEDEX_VERSION));
}

[[noreturn]] void refuse() {
  throw UsageError("shapedex " SHAPEDEX_VERSION
                   " cannot read this task; every worker needs the same release");
}

}  // namespace

std::string Packer::seal() {
  put(checksum_of(bytes_));
  return std::move(bytes_);
}

std::uint64_t Packer::hash() const { return short_hash(bytes_); }

Unpacker::Unpacker(std::string_view sealed) {
  if (sealed.size() < sizeof(std::uint64_t)) refuse();
  const std::string_view body = sealed.substr(0, sealed.size() - sizeof(std::uint64_t));
  rest_ = sealed.substr(body.size());
  if (get<std::uint64_t>() != checksum_of(body)) refuse();
  rest_ = body;
}

void Unpacker::require(std::size_t size) const {
  if (size > rest_.size()) refuse();
}

void Unpacker::take(void* data, std::size_t size) {
  require(size);
  std::copy_n(rest_.data(), size, static_cast<char*>(data));
  rest_.remove_prefix(size);
}

}  // namespace shapedex
