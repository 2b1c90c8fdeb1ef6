#include "host/mesh/tokenizer.h"

#include <fmt/core.h>

#include <algorithm>

#include "shapedex/error.h"

namespace shapedex {

void Tokenizer::fail(std::string_view cause) const {
  const auto line = 1 + std::max(std::count(begin_, at_, '\n'), std::count(begin_, at_, '\r'));
  throw DataError(fmt::format("line {}: {}", line, cause));
}

void Tokenizer::expected(std::string_view what) const {
  constexpr std::size_t kLongestQuote = 24;
  std::string word;
  for (const char* at = at_; !ends_word(at) && word.size() < kLongestQuote; ++at) {
    word += *at >= ' ' && *at <= '~' ? *at : '?';
  }
  fail(fmt::format("expected {}, found {}", what,
                   at_ == end_    ? "the end of the file"
                   : word.empty() ? "the end of the line"
                                  : "'" + word + "'"));
}

}  // namespace shapedex
