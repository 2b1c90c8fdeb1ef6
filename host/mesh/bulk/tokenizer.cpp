#include "host/mesh/bulk/tokenizer.h"

#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include <algorithm>

namespace shapedex {

[[gnu::flatten]] double Tokenizer::number() {
  find_field();
  double value = 0;
  const auto [after, error] = fast_float::from_chars(at_, end_, value);
  const bool is_plain = after == end_ || is_blank(*after) || is_line_end(*after);
  if (error != std::errc() || !is_plain) return number_slowly();
  at_ = after;
  return value;
}

bool Tokenizer::find_word_slowly() {
  while (at_ != end_) {
    const bool ends_as_in_c_or_dos = at_ + 1 == end_ && (*at_ == '\0' || *at_ == '\x1A');
    if (*at_ == '#') {
      skip_line();
    } else if (is_blank(*at_) || is_line_end(*at_) || *at_ == '\f' || ends_as_in_c_or_dos) {
      ++at_;
    } else if (!skip(kByteOrderMark)) {  // Joining files leaves marks in the middle.
      return true;
    }
  }
  return false;
}

bool Tokenizer::find_field_slowly() {
  if (free_form_) return find_word();
  while (peek() == '\\') {
    const char* const backslash = at_++;
    while (is_blank(peek())) ++at_;
    const bool had_return = skip("\r");
    if (!skip("\n") && !had_return) {
      at_ = backslash;
      return true;
    }
    while (is_blank(peek())) ++at_;
  }
  return !ends_word(at_);
}

double Tokenizer::number_slowly() {
  const char* const start = at_ + (peek() == '+' ? 1 : 0);
  for (const char point : {'.', ','}) {
    double value = 0;
    const auto [after, error] = fast_float::from_chars_advanced(
        start, end_, value, fast_float::parse_options(fast_float::chars_format::general, point));
    // Newer fast_float reports overflow and underflow, and still gives infinity or zero.
    if (error == std::errc::invalid_argument || !ends_word(after)) continue;
    if (after != end_ && *after == '#' && after[-1] == point) {  // How MSVC prints 1.#INF.
      at_ = after + 1;
      word();
      return NAN;
    }
    at_ = after;
    return value;
  }
  expected("a number");
}

// Programs that keep every column in one array print indices as 3.0 or 3.000000e+00.
std::uint32_t Tokenizer::count_slowly() {
  const Tokenizer before = *this;
  const double value = at_number() ? number_slowly() : -1;
  const bool has_comma = std::find(before.at_, at_, ',') != at_;  // 1,000 may be either.
  if (has_comma || !(value >= 0 && value <= UINT32_MAX) || value != std::floor(value)) {
    before.expected("a whole number from 0 to 4294967295");
  }
  return static_cast<std::uint32_t>(value);
}

void Tokenizer::fail(std::string_view cause) const {
  std::size_t line = 1;
  for (const char* at = begin_; at != at_; ++at) {
    if (*at == '\n' || (*at == '\r' && (at + 1 == end_ || at[1] != '\n'))) ++line;
  }
  throw DataError(fmt::format("line {}: {}", line, cause));
}

void Tokenizer::expected(std::string_view what) const {
  constexpr std::size_t kLongestQuote = 24;
  std::string found;
  for (const char c : rest().substr(0, kLongestQuote)) {
    if (is_blank(c) || is_line_end(c)) break;
    found += c > ' ' && c <= '~' ? c : '?';
  }
  found = "'" + found + "'";
  if (at_ == end_) {
    found = "the end of the file (is it truncated?)";
  } else if (is_line_end(*at_) || *at_ == '#') {
    found = "the end of the line";
  } else if (static_cast<unsigned char>(*at_) < ' ') {
    found = "binary data";
  }
  fail(fmt::format("expected {}, found {}", what, found));
}

}  // namespace shapedex
