// Who may ask: a client with the token, under one of the server's own names.
#pragma once

#include "host/server/message.h"
#include "host/server/settings.h"

namespace shapedex::server {

class Access {
 public:
  /// The token is random, unless SHAPEDEX_TOKEN gives one. Throws a UsageError for a weak one.
  explicit Access(const Settings& settings);

  [[nodiscard]] const std::string& token() const { return token_; }
  [[nodiscard]] bool is_on_loopback() const { return is_on_loopback_; }

  /// Throws a Refusal for what another site's page has sent, also under a name that it has pointed
  /// at this machine.
  void check_source(const Request& request) const;
  /// Throws a Refusal without the token. A GET may have it in its address, which then loses it.
  void check_token(Request& request) const;

 private:
  std::string token_;
  bool is_on_loopback_;
  std::vector<std::string> names_;
};

}  // namespace shapedex::server
