#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>

#include "host/io/text.h"
#include "host/mesh/raw_mesh.h"
#include "shapedex/error.h"

namespace shapedex {

/// Words and numbers from text with one record to a line and `#` comments. Any kind of line end
/// will do, keywords match in any case, and a backslash joins the next line to its own.
class Tokenizer {
 public:
  explicit Tokenizer(std::string_view text)
      : begin_(text.data()), at_(begin_), end_(begin_ + text.size()) {
    skip(kByteOrderMark);
  }

  /// What has not been read yet.
  [[nodiscard]] std::string_view rest() const { return {at_, end_}; }
  [[nodiscard]] std::size_t offset() const { return at_ - begin_; }
  [[nodiscard]] char peek() const { return at_ != end_ ? *at_ : '\0'; }
  void go_to(std::size_t offset) { at_ = begin_ + offset; }
  void take(std::size_t bytes) { at_ += bytes; }

  /// Moves to the next word, on this line or a later one. False at the end of the text.
  bool find_word() {
    const char* at = at_;
    while (at != end_ && (is_line_end(*at) || is_blank(*at))) ++at;
    at_ = at;
    return (at != end_ && static_cast<signed char>(*at) > '#') || find_word_slowly();
  }

  /// Moves to the next word of this record, if it has one.
  bool find_field() {
    const char* at = at_;
    while (at != end_ && is_blank(*at)) ++at;
    at_ = at;
    if (at == end_) return false;
    if (*at > '#' && *at != '\\') return true;
    return (*at != '\n' || free_form_) && find_field_slowly();
  }

  void skip_line() {
    const char* at = at_;
    while (at != end_ && !is_line_end(*at)) ++at;
    at_ = at;
  }

  void end_record() {
    if (!free_form_) skip_line();
  }

  /// Moves past `prefix`, which is in lower case, if the text goes on with it.
  bool skip(std::string_view prefix) {
    if (rest().size() < prefix.size()) return false;
    if (!rest().starts_with(prefix) && !starts_with_in_any_case(prefix)) return false;
    at_ += prefix.size();
    return true;
  }

  /// The same for a whole word.
  bool skip_keyword(std::string_view keyword) {
    const char* const start = at_;
    if (skip(keyword) && ends_word(at_)) return true;
    at_ = start;
    return false;
  }

  /// Moves past the rest of the current word, and returns it.
  std::string_view word() {
    const char* const start = at_;
    const char* at = at_;
    while (!ends_word(at)) ++at;
    at_ = at;
    return {start, at};
  }

  /// The next field, with a decimal point or comma.
  [[gnu::noinline]] double number();

  /// It need not be finite, since no triangle need use it.
  Vertex vertex() { return {number(), number(), number()}; }

  /// The digits that start here. Sets `value` only if there are some and they fit.
  bool digits(std::uint32_t& value) {
    const char* at = at_;
    std::uint64_t sum = 0;
    for (; at != end_ && is_digit(*at) && sum <= UINT32_MAX; ++at) sum = 10 * sum + (*at - '0');
    if (at == at_ || sum > UINT32_MAX) return false;
    at_ = at;
    value = sum;
    return true;
  }

  /// The next field, a whole number that is not negative.
  std::uint32_t count() {
    find_field();
    const char* const start = at_;
    std::uint32_t value = 0;
    if (digits(value) && ends_word(at_)) return value;
    at_ = start;
    return count_slowly();
  }

  /// Lets one of the functions of plain_lines.h read on from here.
  template <class Read, class... Arguments>
  std::size_t read_plain(const Read& read, Arguments&&... arguments) {
    std::string_view text = rest();
    const std::size_t count = read(text, arguments...);
    at_ = text.data();
    return count;
  }

  [[nodiscard]] bool at_word_end() const { return ends_word(at_); }
  [[nodiscard]] bool at_number() const {
    return is_digit(peek()) || peek() == '-' || peek() == '+' || peek() == '.';
  }

  /// OFF and PLY allow any white space between numbers, but in nearly every file a record is a
  /// line, often with more fields than the header declares. So `read` first takes lines, and if
  /// that fails, bare words. It must fail when records are missing or left over.
  template <class Read>
  [[nodiscard]] RawMesh by_lines_or_words(const Read& read) const {
    try {
      return read(Tokenizer(*this));
    } catch (const DataError& by_lines) {
      Tokenizer words(*this);
      words.free_form_ = true;
      try {
        return read(words);
      } catch (const DataError&) {
        throw by_lines;
      }
    }
  }
  [[nodiscard]] bool is_free_form() const { return free_form_; }

  /// Throws a DataError that starts with the line's number.
  [[noreturn, gnu::noinline]] void fail(std::string_view cause) const;
  [[noreturn, gnu::noinline]] void expected(std::string_view what) const;

 private:
  static bool is_digit(char c) { return c >= '0' && c <= '9'; }
  static bool is_blank(char c) { return c == ' ' || c == '\t'; }
  static bool is_line_end(char c) { return c == '\n' || c == '\r'; }
  bool ends_word(const char* at) const {
    return at == end_ || static_cast<unsigned char>(*at) <= ' ' || *at == '#' || *at == '\\';
  }

  [[nodiscard]] bool starts_with_in_any_case(std::string_view prefix) const {
    return std::equal(prefix.begin(), prefix.end(), at_,
                      [](char wanted, char c) { return ascii_lower(c) == wanted; });
  }

  // Out of line, or the readers, which flatten their loops, would take minutes to compile.
  [[gnu::noinline]] bool find_word_slowly();
  [[gnu::noinline]] bool find_field_slowly();
  [[gnu::noinline]] double number_slowly();
  [[gnu::noinline]] std::uint32_t count_slowly();

  const char* begin_;
  const char* at_;
  const char* end_;
  bool free_form_ = false;
};

}  // namespace shapedex
