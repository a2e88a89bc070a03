// A file, plain or gzip, as blocks of whole lines.
#pragma once

#include <weft/core/error.hpp>

#include <memory>
#include <string_view>
#include <vector>

struct gzFile_s;

namespace weft::detail {

class TextInput {
 public:
  /// "-" is standard input.
  explicit TextInput(const std::string& path);

  /// The next lines, held in `buffer`; empty at the end of the file. The last one has a line end
  /// even where the file lacks it. A fault is an Error without a place.
  std::string_view next_lines(std::vector<char>& buffer);

  /// Makes the end of the last block the start of the next.
  void put_back(std::string_view lines) { pending_.insert(0, lines); }

  /// Throws if it has been called before: what has been read is gone.
  void claim();

  /// Throws `fault` with the file's name and the line.
  [[noreturn]] void fail(std::int64_t line, ErrorCode code, const std::string& fault) const;

 private:
  std::size_t read(char* data, std::size_t size);

  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string pending_;
  bool claimed_ = false;
};

}  // namespace weft::detail
