// Requests and replies, apart from how they travel.
#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "host/io/json_text.h"
#include "shapedex/options.h"

namespace shapedex::server {

using Clock = std::chrono::steady_clock;

inline Clock::time_point seconds_from_now(double seconds) {
  return Clock::now() +
         std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

enum Status {
  kOk = 200,
  kAccepted = 202,
  kBadRequest = 400,
  kUnauthorized = 401,
  kForbidden = 403,
  kNotFound = 404,
  kWrongMethod = 405,
  kClientTooSlow = 408,
  kConflict = 409,
  kGone = 410,
  kBodyTooLarge = 413,
  kWrongMediaType = 415,
  kUnreadable = 422,
  kHeadTooLarge = 431,
  kInternalError = 500,
  kBusy = 503,
  kTimedOut = 504
};

/// Ends a request with this status and message.
struct Refusal : std::runtime_error {
  Refusal(Status status, const std::string& message) : runtime_error(message), status(status) {}
  Status status;
};

struct Reply {
  std::string body;
  std::string type = "application/json";
  int status = kOk;
  bool is_immutable = false;

  static Reply of(Json json) { return {std::move(json).text() + '\n'}; }
  static Reply error(int status, std::string_view message) {
    Reply reply = of(Json::object({{"error", message}}));
    reply.status = status;
    return reply;
  }
};

class Deadline {
 public:
  explicit Deadline(double seconds) : seconds_(seconds), time_(seconds_from_now(seconds)) {}

  [[nodiscard]] Clock::time_point time() const { return time_; }
  [[nodiscard]] bool has_passed() const { return Clock::now() >= time_; }
  [[nodiscard]] Refusal refusal() const {
    return {kTimedOut, fmt::format("the request took over {:g} s, the limit", seconds_)};
  }
  void check() const {
    if (has_passed()) throw refusal();
  }
  /// The work goes on until it sees for itself that it is late, so it must own what it uses.
  template <class Value>
  Value wait_for(std::future<Value> result) const {
    if (result.wait_until(time_) != std::future_status::ready) throw refusal();
    return result.get();
  }
  /// For a call of the library that is to end with the request.
  [[nodiscard]] Options options(const Engine& engine) const {
    return {.progress = [*this](const Progress&) { return !has_passed(); }, .engine = &engine};
  }

 private:
  double seconds_;
  Clock::time_point time_;
};

/// It counts against the memory for uploads for as long as it lives.
using Body = std::shared_ptr<std::string>;

struct Request {
  std::string method, path;
  std::map<std::string, std::vector<std::string>> parameters;
  std::string host, origin, authorization;
  Deadline deadline;
  /// Nothing of the body is read before this is called. Throws a Refusal.
  std::function<Body()> read_body{};
};

}  // namespace shapedex::server
