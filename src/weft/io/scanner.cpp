#include <weft/io/scanner.hpp>

#include <algorithm>
#include <cmath>

namespace weft::detail {
namespace {

[[noreturn]] void refuse_field(std::string_view word, const char* what, const std::string& fault) {
  if (word.empty() || word.front() == '%') {
    throw Error(ErrorCode::malformed_file, std::string("the line ends before ") + what);
  }
  throw Error(ErrorCode::malformed_file, std::string(what) + " " + quoted(word) + " " + fault);
}

std::string_view without_plus(std::string_view word) {
  return word.starts_with('+') && !word.starts_with("+-") ? word.substr(1) : word;
}

/// Like from_chars, but text after the number is an error.
template <class Number>
std::errc convert(std::string_view text, Number& number) {
  const char* const end = text.data() + text.size();
  const auto [next, error] = std::from_chars(text.data(), end, number);
  return next == end ? error : std::errc::invalid_argument;
}

/// Tells a number that is out of range for being near zero from one that is too large.
bool is_tiny(std::string_view text) {
  long double wide = 0;
  if (convert(text, wide) == std::errc()) return std::abs(wide) < 1;
  return text.find('-', 1) != std::string_view::npos;
}

}  // namespace

std::string quoted(std::string_view text) {
  constexpr std::size_t most = 40;
  constexpr std::string_view hex = "0123456789abcdef";
  std::string shown = "'";
  for (const char c : text.substr(0, most)) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= ' ' && byte <= '~') {
      shown += c;
    } else {
      shown += {'\\', 'x', hex[byte / 16], hex[byte % 16]};
    }
  }
  shown += text.size() > most ? "...'" : "'";
  // Text pasted from a page has them, and they look like the spaces that they are not.
  if (text.find("\xC2\xA0") != std::string_view::npos) shown += " (with a no-break space)";
  return shown;
}

std::int64_t Scanner::rare_count(std::string_view word, const char* what) {
  std::int64_t number = 0;
  const std::errc error = convert(without_plus(word), number);
  if (error == std::errc::invalid_argument) {
    refuse_field(word, what,
                 "is not a whole number; write digits alone, with spaces between fields");
  }
  if (word.starts_with('-')) refuse_field(word, what, "is negative");
  if (error != std::errc() || number > max_count) refuse_field(word, what, "has over 18 digits");
  return number;
}

template <class Real>
Real Scanner::rare_real(std::string_view word, const char* what) {
  std::string text(without_plus(word));
  std::replace_if(
      text.begin(), text.end(), [](char c) { return c == 'd' || c == 'D'; }, 'e');
  Real number{};
  const std::errc error = convert(text, number);
  if (error == std::errc()) return number;
  if (error == std::errc::result_out_of_range) {
    if (is_tiny(text)) return text.starts_with('-') ? -Real(0) : Real(0);
    refuse_field(word, what,
                 sizeof(Real) == sizeof(float) ? "is too large for a float; read it as double"
                                               : "is too large for a double");
  }
  refuse_field(word, what,
               word.find(',') == std::string_view::npos
                   ? "is not a number"
                   : "has a comma; write a decimal point, and no thousands separator");
}

template float Scanner::rare_real<float>(std::string_view, const char*);
template double Scanner::rare_real<double>(std::string_view, const char*);

void Scanner::refuse_index(std::int64_t index, std::int64_t size, const char* what) {
  throw Error(ErrorCode::malformed_file,
              std::string(what) + " is " + with_commas(index) +
                  (index == 0 ? ", but indices start at 1"
                              : ", but the size line allows at most " + with_commas(size)));
}

void Scanner::refuse_surplus(std::string_view word, const char* last) {
  throw Error(ErrorCode::malformed_file,
              quoted(word) + " follows " + last + ", where a file with this banner ends the line");
}

}  // namespace weft::detail
