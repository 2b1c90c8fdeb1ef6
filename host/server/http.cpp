#include "host/server/http.h"

#include <charconv>

#include "host/io/text.h"
#include "host/server/connection.h"
#include "shapedex/error.h"

namespace shapedex::server {
namespace {

constexpr double kIdleSeconds = 60;
constexpr double kHeadSeconds = 10;
constexpr double kDrainSeconds = 5;
// All bodies in memory together, in the largest uploads. The start of each is free, so that small
// uploads still pass.
constexpr std::uint64_t kLargestUploadsAtOnce = 4;
constexpr std::uint64_t kFreeBodyBytes = 1 << 20;

httplib::Headers protective_headers() {
  return {{"Content-Security-Policy",
           "default-src 'none'; script-src 'self'; style-src 'unsafe-inline'; "
           "img-src data: blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
           "frame-ancestors 'none'"},
          {"Cross-Origin-Resource-Policy", "same-origin"},
          {"Referrer-Policy", "no-referrer"},
          {"X-Content-Type-Options", "nosniff"}};
}

void fill_response(httplib::Response& response, Reply reply) {
  response.status = reply.status;
  response.body = std::move(reply.body);
  response.set_header("Content-Type", reply.type);
  response.set_header("Cache-Control",
                      reply.is_immutable ? "private, max-age=86400, immutable" : "no-store");
  if (reply.status == kUnauthorized) response.set_header("WWW-Authenticate", "Bearer");
  if (reply.status == kBusy || reply.status == kAccepted) response.set_header("Retry-After", "1");
}

// For a request that never reaches cpp-httplib.
void send_refusal(Connection& connection, const Refusal& refusal) {
  const Reply reply = Reply::error(refusal.status, refusal.what());
  connection.write(
      fmt::format("HTTP/1.1 {} Refused\r\nConnection: close\r\nContent-Type: {}\r\n"
                  "Content-Length: {}\r\n\r\n{}",
                  reply.status, reply.type, reply.body.size(), reply.body));
}

// The server counts its connections, and so bounds these threads.
struct ThreadPerTask final : httplib::TaskQueue {
  void enqueue(std::function<void()> task) override {
    ++running;
    std::thread([this, task = std::move(task)] {
      task();
      --running;
    }).detach();
  }
  void shutdown() override {
    while (running > 0) std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }

  std::atomic<int> running = 0;
};

// One request on a connection.
struct Exchange {
  Connection& connection;
  Deadline deadline;
  httplib::Request* request = nullptr;  // Once it has been parsed.
  std::string path{};
  bool expects_continue = false;
  bool has_unread_body = true;
};

// cpp-httplib gives its handlers no way to a connection.
thread_local Exchange* current_exchange = nullptr;

// None for a body in chunks.
std::optional<std::uint64_t> declared_length(const httplib::Request& request) {
  const std::size_t lengths = request.get_header_value_count("Content-Length");
  const std::size_t encodings = request.get_header_value_count("Transfer-Encoding");
  if (lengths + encodings == 1) {
    if (ascii_lower(request.get_header_value("Transfer-Encoding")) == "chunked") return {};
    const std::string text = request.get_header_value("Content-Length");
    std::uint64_t length = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), length);
    if (error == std::errc() && end == text.data() + text.size()) return length;
  }
  throw Refusal(kBadRequest, "a body needs one Content-Length, or else chunks");
}

}  // namespace

class HttpServer::Implementation final : public httplib::Server {
 public:
  Implementation(const Settings& settings, HttpServer::Handler handler)
      : limits_(settings.limits), handler_(std::move(handler)) {
    new_task_queue = [] { return new ThreadPerTask; };
    set_default_headers(protective_headers());
    set_keep_alive_timeout(static_cast<time_t>(kIdleSeconds));
    set_keep_alive_max_count(INT_MAX);
    set_tcp_nodelay(true);
    // The default would let a second program listen on the same port, and get our requests.
    set_socket_options([](socket_t socket) {
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    });
    set_handlers();
    port = settings.port;
    errno = EADDRNOTAVAIL;
    if (port == 0 ? (port = bind_to_any_port(settings.address)) < 0
                  : !bind_to_port(settings.address, port)) {
      throw FileError(fmt::format("cannot listen on port {} of {}: {}{}", settings.port,
                                  settings.address, std::generic_category().message(errno),
                                  errno == EADDRINUSE ? "; --port 0 picks a free one" : ""));
    }
    ::listen(svr_sock_, SOMAXCONN);  // The library's backlog is 5.
  }

  void stop_all() {
    stop();
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
    for (Connection* connection : connections_) connection->interrupt();
  }

  int port;

 private:
  void set_handlers() {
    set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
      if (request.method == "POST") return HandlerResponse::Unhandled;
      answer(response, nullptr);
      return HandlerResponse::Handled;
    });
    Post("/", [this](const httplib::Request&, httplib::Response& response,
                     const httplib::ContentReader& reader) { answer(response, &reader); });
    set_error_handler(Handler([](const httplib::Request&, httplib::Response& response) {
      if (response.body.empty())
        fill_response(response, Reply::error(response.status, "the request is malformed"));
    }));
  }

  // With no room, a connection that waits for its client gives way.
  bool admit(Connection& newcomer) {
    const std::lock_guard lock(mutex_);
    if (is_stopping_) return false;
    if (connections_.size() >= kMostConnections) {
      const auto slowest = std::ranges::min_element(connections_, {}, &Connection::standing);
      if (!(*slowest)->waits_for_client()) return false;
      (*slowest)->interrupt();
      connections_.erase(slowest);
    }
    connections_.push_back(&newcomer);
    return true;
  }

  bool process_and_close_socket(socket_t socket) override {
    Connection connection(socket);
    try {
      if (!admit(connection))
        throw Refusal(kBusy, fmt::format("all {} connections are busy", kMostConnections));
      do {
        connection.set_deadline(seconds_from_now(kIdleSeconds));
      } while (connection.await_request() && exchange_on(connection));
    } catch (const Refusal& refusal) {
      send_refusal(connection, refusal);
      if (refusal.status != kBusy) drain(connection);
    } catch (const std::exception&) {
      // Short of memory, say. It costs this client its connection.
    }
    const std::lock_guard lock(mutex_);
    std::erase(connections_, &connection);
    return true;
  }

  static void drain(Connection& connection) {
    connection.set_deadline(seconds_from_now(kDrainSeconds));
    connection.drain();
  }

  // Returns whether the connection can take another request.
  bool exchange_on(Connection& connection) {
    Exchange exchange{connection, Deadline(limits_.seconds)};
    current_exchange = &exchange;
    connection.set_deadline(std::min(exchange.deadline.time(), seconds_from_now(kHeadSeconds)));
    connection.receive_head();
    bool is_closed = false;
    const bool is_sent = process_request(connection, false, is_closed, [&](httplib::Request& own) {
      exchange.request = &own;
      exchange.path = std::exchange(own.path, "/");  // The caller routes.
      exchange.expects_continue = own.headers.erase("Expect") > 0;
      exchange.has_unread_body =
          own.has_header("Transfer-Encoding") || own.get_header_value_count("Content-Length") > 1 ||
          (own.has_header("Content-Length") && own.get_header_value("Content-Length") != "0");
    });
    if (is_sent && exchange.has_unread_body) drain(connection);
    return is_sent && !is_closed && !exchange.has_unread_body;
  }

  void answer(httplib::Response& response, const httplib::ContentReader* reader) {
    Exchange& exchange = *current_exchange;
    httplib::Request& own = *exchange.request;
    Request request{own.method == "HEAD" ? "GET" : own.method,
                    exchange.path,
                    {},
                    own.get_header_value_count("Host") == 1 ? own.get_header_value("Host") : "",
                    own.get_header_value("Origin"),
                    own.get_header_value("Authorization"),
                    exchange.deadline};
    for (const auto& [name, value] : own.params) request.parameters[name].push_back(value);
    if (reader != nullptr) request.read_body = [&] { return receive_body(exchange, *reader); };
    fill_response(response, handler_(std::move(request)));
    if (exchange.has_unread_body) {
      own.headers.erase("Connection");
      own.set_header("Connection", "close");
    }
    exchange.connection.set_deadline(seconds_from_now(limits_.seconds));
  }

  Body receive_body(Exchange& exchange, const httplib::ContentReader& reader) {
    const httplib::Request& request = *exchange.request;
    // The library would inflate it, or split it, without a limit.
    if (request.has_header("Content-Encoding"))
      throw Refusal(kWrongMediaType, "send a compressed file as it is, with its own name");
    if (request.is_multipart_form_data())
      throw Refusal(kWrongMediaType, "send the file itself as the body, not a form");
    struct Counted {
      ~Counted() { *total -= counted; }
      std::string bytes;
      std::shared_ptr<std::atomic<std::uint64_t>> total;
      std::uint64_t counted = 0;
    };
    const auto body = std::make_shared<Counted>();
    body->total = body_bytes_;
    if (!exchange.has_unread_body) return {body, &body->bytes};
    const auto too_large = [&] {
      return Refusal(kBodyTooLarge,
                     fmt::format("the upload is over {} bytes, the limit", limits_.upload_bytes));
    };
    const std::optional<std::uint64_t> length = declared_length(request);
    if (length.value_or(0) > limits_.upload_bytes) throw too_large();
    body->bytes.reserve(length.value_or(0));

    Connection& connection = exchange.connection;
    connection.trust();
    connection.set_deadline(exchange.deadline.time());
    if (exchange.expects_continue) connection.write("HTTP/1.1 100 Continue\r\n\r\n");
    connection.allow(kMostHeadBytes);
    std::optional<Refusal> refusal;
    const bool is_whole = reader([&](const char* bytes, std::size_t count) {
      connection.allow(kMostHeadBytes);  // So the lines between chunks are bounded too.
      if (body->bytes.size() + count > limits_.upload_bytes) refusal = too_large();
      if (!refusal && body->bytes.size() >= kFreeBodyBytes) {
        body->counted += count;
        if ((*body_bytes_ += count) > kLargestUploadsAtOnce * limits_.upload_bytes)
          refusal = Refusal(kBusy, "too many large uploads are under way; try again");
      }
      if (!refusal) body->bytes.append(bytes, count);
      return !refusal;
    });
    if (refusal) throw Refusal(*refusal);
    if (!is_whole && exchange.deadline.has_passed())
      throw Refusal(kClientTooSlow, exchange.deadline.refusal().what());
    if (!is_whole) throw Refusal(kBadRequest, "the body is malformed, or ends early");
    exchange.has_unread_body = false;
    return {body, &body->bytes};
  }

  Limits limits_;
  HttpServer::Handler handler_;
  // Late work may hold a body for longer than the server lasts.
  std::shared_ptr<std::atomic<std::uint64_t>> body_bytes_ =
      std::make_shared<std::atomic<std::uint64_t>>();
  std::mutex mutex_;
  std::vector<Connection*> connections_;
  bool is_stopping_ = false;
};

HttpServer::HttpServer(const Settings& settings, Handler handler)
    : implementation_(std::make_unique<Implementation>(settings, std::move(handler))) {}

HttpServer::~HttpServer() = default;

int HttpServer::port() const { return implementation_->port; }

void HttpServer::run(const std::function<bool()>& should_stop) {
  auto listening =
      std::async(std::launch::async, [this] { return implementation_->listen_after_bind(); });
  while (listening.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready) {
    if (should_stop()) implementation_->stop_all();
  }
  if (!listening.get()) throw FileError("the server can no longer accept connections");
}

}  // namespace shapedex::server
