#include <weft/io/header.hpp>

#include <weft/io/scanner.hpp>
#include <weft/io/text_input.hpp>

#include <algorithm>
#include <array>

namespace weft {
namespace {

using Header = MatrixMarketHeader;
using Words = std::array<std::string_view, 4>;

// In the order of the enumerators.
constexpr Words objects = {"matrix", "vector"};
constexpr Words formats = {"coordinate", "array"};
constexpr Words fields = {"real", "integer", "complex", "pattern"};
constexpr Words symmetries = {"general", "symmetric", "skew-symmetric", "hermitian"};

[[noreturn]] void refuse(const std::string& fault) {
  throw Error(ErrorCode::malformed_file, fault);
}

std::string lower_case(std::string_view word) {
  std::string text(word);
  for (char& c : text) c = c >= 'A' && c <= 'Z' ? char(c - 'A' + 'a') : c;
  return text;
}

template <class Enum>
Enum keyword(detail::Scanner& scanner, const Words& words, const std::string& what) {
  const std::string_view given = scanner.word();
  std::string word = lower_case(given);
  if (word == "double") word = "real";
  if (word == "unsigned-integer") word = "integer";
  std::string choices;
  for (std::size_t w = 0; w < words.size() && !words[w].empty(); ++w) {
    if (word == words[w]) return Enum(w);
    choices.append(w == 0 ? "" : ", ").append(words[w]);
  }
  refuse("the banner's " + what + " is " + (given.empty() ? "missing" : detail::quoted(given)) +
         "; it must be one of " + choices);
}

void parse_banner(detail::Scanner& scanner, Header& header) {
  const std::string_view first = scanner.word();
  if (lower_case(first) != "%%matrixmarket" && lower_case(first) != "%matrixmarket") {
    refuse("the file starts with " + detail::quoted(first) +
           ", not with a banner like '%%MatrixMarket matrix coordinate real general'; it must be "
           "ASCII or UTF-8 text, plain or gzip, and not inside an archive");
  }
  header.object = keyword<Header::Object>(scanner, objects, "object");
  header.format = keyword<Header::Format>(scanner, formats, "format");
  header.field = keyword<Header::Field>(scanner, fields, "field");
  header.symmetry = keyword<Header::Symmetry>(scanner, symmetries, "symmetry");
  if (header.format == Header::Format::array && header.field == Header::Field::pattern) {
    refuse("an array cannot be a pattern; declare the format coordinate, or a field with values");
  }
  scanner.end_line("the banner's symmetry");
}

std::int64_t values_in_array(const Header& header) {
  const std::int64_t rows = header.num_rows;
  if (rows != 0 && header.num_cols > detail::Scanner::max_count / rows) {
    throw Error(ErrorCode::index_overflow, "an array of " +
                                               detail::shape_text(rows, header.num_cols) +
                                               " has more values than any memory holds");
  }
  if (header.symmetry == Header::Symmetry::general) return rows * header.num_cols;
  return rows * (header.symmetry == Header::Symmetry::skew_symmetric ? rows - 1 : rows + 1) / 2;
}

void parse_sizes(detail::Scanner& scanner, Header& header) {
  const char* last = "the number of rows";
  header.num_rows = scanner.count(last);
  header.num_cols =
      header.object == Header::Object::vector ? 1 : scanner.count(last = "the number of columns");
  header.listed_entries = header.format == Header::Format::array
                              ? values_in_array(header)
                              : scanner.count(last = "the number of entries");
  scanner.end_line(last);
  if (header.symmetry != Header::Symmetry::general && header.num_rows != header.num_cols) {
    refuse("a " + std::string(symmetries[std::size_t(header.symmetry)]) +
           " matrix must be square, but this one is " +
           detail::shape_text(header.num_rows, header.num_cols) + "; declare it general");
  }
}

}  // namespace

std::int64_t MatrixMarketHeader::max_nnz() const {
  if (format == Format::array) return num_rows * num_cols;
  return symmetry == Symmetry::general ? listed_entries : 2 * listed_entries;
}

std::string MatrixMarketHeader::form() const {
  std::string text(objects[std::size_t(object)]);
  text.append(" ").append(formats[std::size_t(format)]);
  text.append(" ").append(fields[std::size_t(field)]);
  return text.append(" ").append(symmetries[std::size_t(symmetry)]);
}

MatrixMarketHeader detail::read_header(TextInput& input) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  Header header;
  bool has_banner = false;
  std::int64_t line = 1;
  try {
    std::vector<char> buffer;
    for (auto text = input.next_lines(buffer); !text.empty(); text = input.next_lines(buffer)) {
      if (line == 1 && text.starts_with(byte_order_mark))
        text.remove_prefix(byte_order_mark.size());
      for (Scanner scanner(text); !scanner.done(); ++line) {
        if (scanner.at_line_end() || (has_banner && scanner.at_comment())) {
          scanner.skip_line();
        } else if (!has_banner) {
          parse_banner(scanner, header);
          has_banner = true;
        } else {
          parse_sizes(scanner, header);
          header.size_line = line;
          input.put_back(scanner.rest());
          return header;
        }
      }
    }
    line = std::max<std::int64_t>(line - 1, 1);
    refuse(has_banner ? "the file ends before the line that gives the sizes" : "the file is empty");
  } catch (const Error& error) {
    input.fail(line, error.code(), error.what());
  }
}

std::string detail::header_text(const MatrixMarketHeader& header, const std::string& comment) {
  std::string text = "%%MatrixMarket " + header.form() + "\n";
  for (std::size_t begin = 0; begin < comment.size();) {
    const std::size_t end = std::min(comment.find_first_of("\r\n", begin), comment.size());
    text.append("% ").append(comment, begin, end - begin).append("\n");
    begin = end + (comment.compare(end, 2, "\r\n") == 0 ? 2 : 1);
  }
  return text + std::to_string(header.num_rows) + " " + std::to_string(header.num_cols) + " " +
         std::to_string(header.listed_entries) + "\n";
}

}  // namespace weft
