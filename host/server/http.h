// HTTP by cpp-httplib, with a thread to each connection, so that a slow client holds up no other.
#pragma once

#include "host/server/message.h"
#include "host/server/settings.h"

namespace shapedex::server {

class HttpServer {
 public:
  /// Called from many threads. It must not throw.
  using Handler = std::function<Reply(Request)>;

  /// Takes the port now. Throws a FileError if it cannot.
  HttpServer(const Settings& settings, Handler handler);
  ~HttpServer();

  [[nodiscard]] int port() const;
  /// Answers requests until `should_stop`, which it asks ten times a second.
  void run(const std::function<bool()>& should_stop);

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace shapedex::server
