#pragma once

#include <fast_float/fast_float.h>

#include <cstdint>
#include <string_view>

namespace shapedex {

/// Words and numbers from text with one record to a line and `#` comments.
class Tokenizer {
 public:
  explicit Tokenizer(std::string_view text)
      : begin_(text.data()), at_(begin_), end_(begin_ + text.size()) {
    if (text.starts_with("\xEF\xBB\xBF")) at_ += 3;
  }

  [[nodiscard]] std::size_t bytes_left() const { return end_ - at_; }

  /// Moves to the next word, on this line or a later one. False at the end of the text.
  bool find_word() {
    while (at_ != end_) {
      if (*at_ == '#') {
        skip_line();
      } else if (is_blank(*at_) || is_line_end(*at_)) {
        ++at_;
      } else {
        return true;
      }
    }
    return false;
  }

  void skip_line() {
    while (at_ != end_ && !is_line_end(*at_)) ++at_;
  }

  bool skip(std::string_view prefix) {
    if (!std::string_view(at_, bytes_left()).starts_with(prefix)) return false;
    at_ += prefix.size();
    return true;
  }

  /// The next word of this line.
  double number() {
    skip_blanks();
    skip("+");
    double value = 0;
    const auto [after, error] = fast_float::from_chars(at_, end_, value);
    if (error != std::errc() || !ends_word(after)) expected("a number");
    at_ = after;
    return value;
  }

  std::uint32_t count() {
    skip_blanks();
    const char* after = at_;
    std::uint64_t value = 0;
    for (; after != end_ && *after >= '0' && *after <= '9' && value <= UINT32_MAX; ++after) {
      value = 10 * value + (*after - '0');
    }
    if (after == at_ || value > UINT32_MAX || !ends_word(after)) expected("a whole number");
    at_ = after;
    return value;
  }

  /// Throws a DataError that starts with the line's number.
  [[noreturn]] void fail(std::string_view cause) const;
  [[noreturn]] void expected(std::string_view what) const;

 private:
  static bool is_blank(char c) { return c == ' ' || c == '\t'; }
  static bool is_line_end(char c) { return c == '\n' || c == '\r'; }
  bool ends_word(const char* at) const {
    return at == end_ || is_blank(*at) || is_line_end(*at) || *at == '#';
  }
  void skip_blanks() {
    while (at_ != end_ && is_blank(*at_)) ++at_;
  }

  const char* begin_;
  const char* at_;
  const char* end_;
};

}  // namespace shapedex
