#include <cli/report.hpp>

#include <weft/core/error.hpp>
#include <weft/io/output_file.hpp>

#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <sstream>

namespace weft::cli {
namespace {

constexpr std::chrono::milliseconds quiet_time(300);
constexpr const char* wipe_line = "\r\x1b[K";

/// A file's name can neither break a line nor send the terminal a command.
std::string printable(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](unsigned char c) { return c < ' ' || c == '\x7f'; }, '?');
  return text;
}

}  // namespace

std::string Table::text() const {
  std::size_t width = 0;
  for (const auto& row : rows_) width = std::max(width, row.first.size());
  std::string text;
  for (const auto& [label, value] : rows_) {
    text.append(label).append(width + 2 - label.size(), ' ').append(printable(value)).append("\n");
  }
  return text;
}

Step::Step(const std::string& activity) : activity_(printable(activity)) {}

Step::~Step() {
  if (shown_percent_ >= 0) std::cerr << wipe_line;
}

ProgressCallback Step::progress() {
  if (isatty(STDERR_FILENO) == 0) return nullptr;
  return [this](double share) {
    const int percent = int(100 * share);
    if (percent == shown_percent_ || Clock::now() - start_ < quiet_time) return;
    shown_percent_ = percent;
    std::cerr << wipe_line + activity_ + ": " + std::to_string(percent) + "%";
  };
}

std::string Step::elapsed() const {
  const double seconds = std::chrono::duration<double>(Clock::now() - start_).count();
  return seconds < 0.9995 ? number_text(1000 * seconds, 3) + " ms" : number_text(seconds, 4) + " s";
}

std::string size_text(std::int64_t num_rows, std::int64_t num_cols, std::int64_t nnz) {
  return detail::shape_text(num_rows, num_cols) + ", " + detail::with_commas(nnz) +
         (nnz == 1 ? " entry" : " entries");
}

std::string number_text(double number, int digits) {
  std::ostringstream text;
  text.precision(digits);
  text << number;
  return text.str();
}

void print(const std::string& text) {
  detail::OutputFile("-").write(text);
}

void print_summary(const Table& summary) {
  std::cerr << summary.text();
}

void print_error(std::string message) {
  // The name of the library's function means nothing on a command line.
  if (message.starts_with("weft::")) message.erase(0, message.find(' ') + 1);
  std::cerr << "weft: " + printable(message) + "\n";
}

}  // namespace weft::cli
