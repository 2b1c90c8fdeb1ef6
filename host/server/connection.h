// A client's socket, as cpp-httplib reads and writes it. That library limits neither the length of
// a line nor the time of a whole request, so this stream does.
#pragma once

#include <httplib.h>
#undef _res  // A macro of <resolv.h>, and a name in Eigen.

#include "host/server/message.h"

namespace shapedex::server {

class Connection final : public httplib::Stream {
 public:
  explicit Connection(int socket) : socket_(socket) {}
  ~Connection() override { close(socket_); }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  /// False if the client leaves, or stays silent until the deadline.
  bool await_request();
  /// Takes in a request's line and headers, which are then all that may be read. Throws a Refusal.
  void receive_head();
  /// Lets this many more bytes be read, in place of what was left.
  void allow(std::size_t bytes) { allowance_ = bytes; }
  /// Begins a wait, which may span any number of reads and writes.
  void set_deadline(Clock::time_point deadline);
  /// Drops what the client still sends. Closing at once would reset the connection, and lose the
  /// reply.
  void drain();

  /// Its client has been allowed to send a body, and so has the token.
  void trust() { is_trusted_ = true; }

  // These are for any thread.
  [[nodiscard]] bool waits_for_client() const { return is_waiting_; }
  /// The least gives way first: one that waits for a client without a token, and has for longest.
  [[nodiscard]] std::tuple<bool, bool, Clock::time_point> standing() const {
    return {!is_waiting_, is_trusted_, wait_start_};
  }
  void interrupt();

  bool is_readable() const override { return true; }
  bool is_writable() const override { return true; }
  ssize_t read(char* into, std::size_t size) override;
  ssize_t write(const char* bytes, std::size_t size) override;
  using Stream::write;
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  socket_t socket() const override { return socket_; }

 private:
  bool wait_until_ready(short events);
  bool receive_more();

  int socket_;
  std::string received_;
  std::size_t taken_ = 0, allowance_ = 0;
  Clock::time_point deadline_;
  std::atomic<Clock::time_point> wait_start_{};
  std::atomic<bool> is_waiting_ = false, is_trusted_ = false;
};

}  // namespace shapedex::server
