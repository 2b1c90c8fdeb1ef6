#include "host/server/server.h"

#include <malloc.h>

#include "host/report/page_text.h"
#include "host/runtime/call.h"
#include "host/server/access.h"
#include "host/server/api.h"
#include "host/server/http.h"
#include "host/server/texts.h"

namespace shapedex::server {
namespace {

// The addresses are relative, so that a proxy may put the page under any path.
std::optional<Reply> page_file(std::string_view path, const std::string& token) {
  if (path == "/") {
    return Reply{fmt::format("<!DOCTYPE html>\n{}<style>\n{}{}</style>\n<body>\n"
                             "<noscript>This page needs JavaScript.</noscript>\n"
                             "<script src=\"page.js?token={}\"></script>\n",
                             page_text::kHead, page_text::kStyle, kStyle, token),
                 "text/html; charset=utf-8"};
  }
  if (path != "/page.js") return std::nullopt;
  return Reply{fmt::format("{}{}{}", page_text::kThree, page_text::kSharedScripts, kScripts),
               "text/javascript; charset=utf-8"};
}

Reply handle_request(Services& services, const Access& access, Request& request) try {
  access.check_source(request);
  if (request.path == kHealthPath) {
    request.parameters.clear();
  } else {
    access.check_token(request);
  }
  std::optional<Reply> page;
  if (request.method == "GET") page = page_file(request.path, access.token());
  return page ? std::move(*page) : answer(services, request);
} catch (const Refusal& refusal) {
  return Reply::error(refusal.status, refusal.what());
} catch (const Cancelled&) {
  return Reply::error(kTimedOut, request.deadline.refusal().what());
} catch (const UsageError& error) {
  return Reply::error(kBadRequest, error.what());
} catch (const DataError& error) {
  return Reply::error(kUnreadable, error.what());
} catch (const std::exception& error) {
  return Reply::error(kInternalError, error.what());
}

IndexRequest update_request(Services& services) {
  IndexRequest request = services.settings.update;
  if (!request.paths.empty()) return request;
  const SharedIndex served = services.index.current();
  for (const Root& root : served->index().roots()) request.paths.push_back(root.path);
  return request;
}

void keep_updating(Services& services, const LiveIndex::Say& say, const std::stop_token& stop) {
  const Options options{.progress = [&](const Progress&) { return !stop.stop_requested(); },
                        .engine = &services.background};
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any never;
  std::string last_failure;
  while (!never.wait_until(lock, stop, seconds_from_now(services.settings.update_seconds),
                           [&] { return stop.stop_requested(); })) {
    try {
      update_index(services.settings.index, update_request(services), options);
      services.index.current();
      last_failure.clear();
    } catch (const Cancelled&) {
    } catch (const std::exception& error) {
      if (std::exchange(last_failure, error.what()) != error.what())
        say(fmt::format("the update failed, and will be tried again: {}", error.what()));
    }
    malloc_trim(0);
  }
}

std::string url_of(const std::string& address, int port, const std::string& token) {
  const std::string host = address == "0.0.0.0" || address == "::"  ? "localhost"
                           : address.find(':') != std::string::npos ? '[' + address + ']'
                                                                    : address;
  return fmt::format("http://{}:{}/?token={}", host, port, token);
}

}  // namespace

void run_server(const Settings& settings, const Options& options, commands::Console& console,
                const std::function<bool()>& should_stop) {
  // By default there are eight to a core. Each would come to hold what a reopened index has freed,
  // since any connection's thread may do the opening.
  mallopt(M_ARENA_MAX, static_cast<int>(engine_of(options).threads()));
  std::mutex console_mutex;
  const LiveIndex::Say say = [&](std::string_view message) {
    const std::lock_guard lock(console_mutex);
    console.say(message);
  };
  const Access access(settings);
  Services services(settings, options, say);
  HttpServer http(settings,
                  [&](Request request) { return handle_request(services, access, request); });
  // Re-ranking would search for every model.
  if (!settings.metric.rerank) services.index.current()->searcher().prepare();
  console.print(url_of(settings.address, http.port(), access.token()) + '\n');
  say(fmt::format("serving {} models; Ctrl-C stops", services.index.current()->index().size()));
  if (!access.is_on_loopback()) {
    say("other machines can connect, and nothing is encrypted, not even the token; TLS belongs to "
        "a proxy in front of this server");
  }
  std::jthread updates;
  if (settings.update_seconds > 0) {
    for (const fs::path& path : update_request(services).paths)
      say(fmt::format("indexing {} every {:g} s", path.native(), settings.update_seconds));
    updates =
        std::jthread([&](const std::stop_token& stop) { keep_updating(services, say, stop); });
  }
  http.run(should_stop);
}

}  // namespace shapedex::server
