#include "host/server/access.h"

#include <arpa/inet.h>
#include <nettle/memops.h>
#include <unistd.h>

#include <algorithm>

#include "host/io/text.h"
#include "shapedex/error.h"

namespace shapedex::server {
namespace {

std::string new_token() {
  constexpr const char* kVariable = "SHAPEDEX_TOKEN";
  if (const char* chosen = getenv(kVariable)) {
    std::string token = chosen;
    unsetenv(kVariable);  // The processes that parse uploads have no need of it.
    const auto is_plain = [](unsigned char c) { return std::isalnum(c) || c == '-' || c == '_'; };
    if (token.size() < 16 || !std::ranges::all_of(token, is_plain))
      throw UsageError("SHAPEDEX_TOKEN needs at least 16 letters, digits, hyphens or underscores");
    return token;
  }
  std::array<std::uint8_t, 16> bytes{};
  if (getentropy(bytes.data(), bytes.size()) != 0) throw FileError("cannot make a random token");
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

// "[::1]:80" gives "::1".
std::string name_in(std::string_view authority) {
  const std::size_t colon = authority.find_last_not_of("0123456789");
  if (colon != std::string_view::npos && authority[colon] == ':')
    authority = authority.substr(0, colon);
  if (authority.starts_with('[') && authority.ends_with(']'))
    authority = authority.substr(1, authority.size() - 2);
  return ascii_lower(authority);
}

bool is_address(const std::string& name) {
  in6_addr address{};
  return inet_pton(AF_INET, name.c_str(), &address) == 1 ||
         inet_pton(AF_INET6, name.c_str(), &address) == 1;
}

bool is_loopback(const std::string& name) {
  return name == "localhost" || name == "::1" || (name.starts_with("127.") && is_address(name));
}

}  // namespace

Access::Access(const Settings& settings)
    : token_(new_token()), is_on_loopback_(is_loopback(settings.address)) {
  for (const std::string& name : settings.host_names) names_.push_back(name_in(name));
  if (!is_address(settings.address) && !is_on_loopback_)
    names_.push_back(ascii_lower(settings.address));
}

void Access::check_source(const Request& request) const {
  const auto is_named = [&](const std::string& name) {
    return std::ranges::count(names_, name) > 0;
  };
  // Any port, since a tunnel has its own.
  const std::string host = name_in(request.host);
  if (!is_loopback(host) && !is_named(host) && (is_on_loopback_ || !is_address(host)))
    throw Refusal(kForbidden, "the Host header is not a name of this server; see --allow-host");
  if (request.origin.empty()) return;
  for (const std::string_view scheme : {"http://", "https://"}) {
    if (!request.origin.starts_with(scheme)) continue;
    const std::string authority = request.origin.substr(scheme.size());
    if (authority == request.host || is_named(name_in(authority))) return;
  }
  throw Refusal(kForbidden, "pages of another origin may not use this server");
}

void Access::check_token(Request& request) const {
  constexpr std::string_view kScheme = "bearer ";
  std::string given;
  if (ascii_lower(request.authorization).starts_with(kScheme))
    given = trimmed(std::string_view(request.authorization).substr(kScheme.size()));
  const auto in_address = request.parameters.extract("token");
  if (given.empty() && in_address && request.method == "GET") given = in_address.mapped()[0];
  if (given.size() != token_.size() || memeql_sec(given.data(), token_.data(), given.size()) == 0)
    throw Refusal(kUnauthorized, "this needs the token from the address that `serve` printed");
}

}  // namespace shapedex::server
