// Reads the fields of Matrix Market lines. The usual spellings are inline; rare ones and faults
// are out of line. A fault is an Error without a place, which the caller adds.
#pragma once

#include <weft/core/error.hpp>

#include <charconv>
#include <cstdint>
#include <string_view>

namespace weft::detail {

/// A file's own text for a message: in quotes, shortened, and with unprintable bytes escaped.
std::string quoted(std::string_view text);

class Scanner {
 public:
  /// The largest size or index: 18 digits. Twice as much still fits in 64 bits.
  static constexpr std::int64_t max_count = 999'999'999'999'999'999;

  /// `lines` ends with a line end, at which every loop here stops.
  explicit Scanner(std::string_view lines) : at_(lines.data()), end_(at_ + lines.size()) {}

  bool done() const { return at_ == end_; }
  std::string_view rest() const { return {at_, std::size_t(end_ - at_)}; }

  bool at_line_end() { return is_line_end(peek()); }
  bool at_comment() { return peek() == '%'; }

  void skip_line() {
    while (!is_line_end(*at_)) ++at_;
    if (*at_++ == '\r' && at_ != end_ && *at_ == '\n') ++at_;
  }

  /// Moves to the next line. Only a comment may follow the field called `last`.
  void end_line(const char* last) {
    if (*at_ == '\n') {
      ++at_;
      return;
    }
    if (!at_line_end() && !at_comment()) refuse_surplus(word(), last);
    skip_line();
  }

  /// Empty at the end of the line.
  std::string_view word() {
    peek();
    const char* const first = at_;
    while (!is_separator(*at_)) ++at_;
    return {first, std::size_t(at_ - first)};
  }

  /// A whole number from 0 to max_count. `what` names it in messages.
  std::int64_t count(const char* what) {
    peek();
    const char* next = at_;
    std::uint64_t number = 0;
    for (; digit(*next) < 10; ++next) number = number * 10 + digit(*next);
    if (next == at_ || next - at_ > 18 || !is_separator(*next)) return rare_count(word(), what);
    at_ = next;
    return std::int64_t(number);
  }

  /// Reads an index from 1 to `size`, and returns it counted from 0.
  std::int64_t index(std::int64_t size, const char* what) {
    const std::int64_t number = count(what);
    if (number < 1 || number > size) refuse_index(number, size, what);
    return number - 1;
  }

  /// The nearest Real to the text.
  template <class Real>
  Real real(const char* what) {
    peek();
    Real number{};
    const auto [next, error] = std::from_chars(at_, end_, number);
    if (error != std::errc() || !is_separator(*next)) return rare_real<Real>(word(), what);
    at_ = next;
    return number;
  }

 private:
  static bool is_blank(char c) { return c == ' ' || c == '\t'; }
  static bool is_line_end(char c) { return c == '\n' || c == '\r'; }
  static bool is_separator(char c) { return is_blank(c) || is_line_end(c); }
  static unsigned digit(char c) { return unsigned(c - '0'); }

  /// Skips blanks and returns what follows them.
  char peek() {
    while (is_blank(*at_)) ++at_;
    return *at_;
  }

  static std::int64_t rare_count(std::string_view word, const char* what);
  template <class Real>
  static Real rare_real(std::string_view word, const char* what);
  [[noreturn]] static void refuse_index(std::int64_t index, std::int64_t size, const char* what);
  [[noreturn]] static void refuse_surplus(std::string_view word, const char* last);

  const char* at_;
  const char* end_;
};

}  // namespace weft::detail
