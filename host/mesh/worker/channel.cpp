#include "host/mesh/worker/channel.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>

namespace shapedex {
namespace {

// `step` is send or recv.
template <class Bytes, class Step>
void transfer(Bytes bytes, const Step& step) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(step(bytes));
    if (count < 0 && errno == EAGAIN) throw WorkerChannel::TimedOut();
    if (count <= 0) throw WorkerChannel::Broken(true);
    bytes = bytes.subspan(count);
  }
}

}  // namespace

WorkerChannel::~WorkerChannel() { close(descriptor_); }

void WorkerChannel::set_timeout(std::chrono::duration<double> timeout) const {
  const auto microseconds = std::chrono::duration_cast<std::chrono::microseconds>(timeout).count();
  const timeval limit{microseconds / 1'000'000, microseconds % 1'000'000};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO}) {
    setsockopt(descriptor_, SOL_SOCKET, option, &limit, sizeof limit);
  }
}

void WorkerChannel::send_bytes(Kind kind, std::span<const std::byte> body) const {
  // A dead worker must not raise SIGPIPE in a program that embeds the library.
  const auto step = [&](auto rest) {
    return ::send(descriptor_, rest.data(), rest.size(), MSG_NOSIGNAL);
  };
  const Head head{kind, body.size()};
  transfer(std::as_bytes(std::span(&head, 1)), step);
  transfer(body, step);
}

WorkerChannel::Head WorkerChannel::receive_head() const {
  Head head{};
  receive_bytes(std::as_writable_bytes(std::span(&head, 1)));
  return head;
}

void WorkerChannel::receive_bytes(std::span<std::byte> into) const {
  transfer(into, [&](auto rest) { return recv(descriptor_, rest.data(), rest.size(), 0); });
}

}  // namespace shapedex
