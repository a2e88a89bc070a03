// What the tool tells its user: tables, times, progress and errors.
#pragma once

#include <weft/io/options.hpp>

#include <chrono>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace weft::cli {

/// Lines of a label and a value, with the values aligned.
class Table {
 public:
  void add(const std::string& label, const std::string& value) { rows_.emplace_back(label, value); }
  std::string text() const;

 private:
  std::vector<std::pair<std::string, std::string>> rows_;
};

/// Times a step, and shows its progress on a terminal once it has run for a while.
class Step {
 public:
  explicit Step(const std::string& activity);
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;
  /// Wipes the progress line.
  ~Step();

  /// Valid while the step lasts.
  ProgressCallback progress();
  /// Such as "12.3 ms".
  std::string elapsed() const;

 private:
  using Clock = std::chrono::steady_clock;

  std::string activity_;
  Clock::time_point start_ = Clock::now();
  int shown_percent_ = -1;
};

/// "3 x 4, 5 entries".
std::string size_text(std::int64_t num_rows, std::int64_t num_cols, std::int64_t nnz);

template <class Matrix>
std::string size_text(const Matrix& a) {
  return size_text(a.num_rows(), a.num_cols(), a.nnz());
}

/// To `digits` significant digits.
std::string number_text(double number, int digits = 6);

/// To standard output. Throws if that fails.
void print(const std::string& text);
/// To standard error, which leaves standard output to a matrix.
void print_summary(const Table& summary);
/// One line on standard error.
void print_error(std::string message);

}  // namespace weft::cli
