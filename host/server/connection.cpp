#include "host/server/connection.h"

#include <poll.h>

#include "host/io/text.h"
#include "host/server/settings.h"

namespace shapedex::server {
namespace {

// cpp-httplib acts on these before any check of ours: it matches a range with a recursive regular
// expression, and compresses with Brotli's slowest setting.
bool is_dropped_header(std::string_view line) {
  const std::string name = ascii_lower(trimmed(line.substr(0, line.find(':'))));
  return name == "range" || name == "accept-encoding" || name == "cookie";
}

}  // namespace

void Connection::set_deadline(Clock::time_point deadline) {
  deadline_ = deadline;
  wait_start_ = Clock::now();
}

void Connection::interrupt() {
  is_waiting_ = false;
  shutdown(socket_, SHUT_RDWR);
}

bool Connection::wait_until_ready(short events) {
  pollfd wanted{socket_, events, 0};
  is_waiting_ = true;
  int ready = 0;
  while (ready <= 0 && Clock::now() < deadline_) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline_ - Clock::now());
    ready = poll(&wanted, 1, static_cast<int>(std::max<std::int64_t>(left.count(), 0)));
  }
  is_waiting_ = false;
  return ready > 0;
}

bool Connection::receive_more() {
  received_.erase(0, std::exchange(taken_, 0));
  char piece[64 << 10];
  const ssize_t count =
      wait_until_ready(POLLIN) ? recv(socket_, piece, sizeof piece, MSG_DONTWAIT) : 0;
  if (count > 0) received_.append(piece, count);
  return count > 0;
}

bool Connection::await_request() {
  received_.erase(0, std::exchange(taken_, 0));
  return !received_.empty() || receive_more();
}

void Connection::receive_head() {
  constexpr std::string_view kEnd = "\n\r\n";
  while (received_.find(kEnd) == std::string::npos && received_.size() <= kMostHeadBytes) {
    if (!receive_more()) throw Refusal(kClientTooSlow, "the request's headers came too slowly");
  }
  const std::size_t end = received_.find(kEnd);
  if (end > kMostHeadBytes) {
    throw Refusal(kHeadTooLarge, fmt::format("the request's headers are over {} KiB, the limit",
                                             kMostHeadBytes >> 10));
  }
  std::string head;
  for (std::string_view rest(received_.data(), end + kEnd.size()); !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n') + 1);
    if (head.empty() || !is_dropped_header(line)) head += line;
    rest.remove_prefix(line.size());
  }
  received_.replace(0, end + kEnd.size(), head);
  allow(head.size());
}

void Connection::drain() {
  shutdown(socket_, SHUT_WR);
  while (receive_more()) taken_ = received_.size();
}

ssize_t Connection::read(char* into, std::size_t size) {
  if (allowance_ == 0 || (taken_ == received_.size() && !receive_more())) return -1;
  const std::size_t count = received_.copy(into, std::min(size, allowance_), taken_);
  taken_ += count;
  allowance_ -= count;
  return static_cast<ssize_t>(count);
}

ssize_t Connection::write(const char* bytes, std::size_t size) {
  for (std::size_t sent = 0; sent < size;) {
    const ssize_t count = send(socket_, bytes + sent, size - sent, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count < 0 && (errno != EAGAIN || !wait_until_ready(POLLOUT))) return -1;
    if (count > 0) sent += count;
  }
  return static_cast<ssize_t>(size);
}

}  // namespace shapedex::server
