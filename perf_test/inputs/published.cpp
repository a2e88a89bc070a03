#include "inputs/published.hpp"

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace bench {
namespace {

std::vector<std::string> split(std::string line) {
  if (line.ends_with('\r')) line.pop_back();
  std::istringstream text(line);
  std::vector<std::string> cells;
  for (std::string cell; std::getline(text, cell, '\t');) cells.push_back(cell);
  return cells;
}

class Row {
 public:
  Row(const std::vector<std::string>& headings, const std::vector<std::string>& cells) {
    for (std::size_t k = 0; k < headings.size() && k < cells.size(); ++k) {
      cells_[headings[k]] = cells[k];
    }
  }

  const std::string& text(const std::string& column) const {
    const auto found = cells_.find(column);
    if (found == cells_.end()) throw std::runtime_error("no column named '" + column + "'");
    return found->second;
  }

  double number(const std::string& column) const {
    const std::string& cell = text(column);
    char* end = nullptr;
    const double value = std::strtod(cell.c_str(), &end);
    if (*end != '\0' || !(value > 0 && value < 1e18)) {
      throw std::runtime_error(column + " is '" + cell + "', which is not a positive number");
    }
    return value;
  }

 private:
  std::map<std::string, std::string> cells_;
};

}  // namespace

Published read_published(const std::string& path) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::ifstream file(path);
  std::string line;
  if (!std::getline(file, line)) throw std::runtime_error(path + ": empty or unreadable");
  if (line.starts_with(byte_order_mark)) line.erase(0, byte_order_mark.size());
  const auto headings = split(line);
  Published published;
  for (int number = 2; std::getline(file, line); ++number) {
    const auto cells = split(line);
    if (cells.empty()) continue;
    try {
      const Row row(headings, cells);
      published[row.text("case")] = {std::llround(row.number("products")),
                                     std::llround(row.number("nnz_c")),
                                     row.number("field_ms"),
                                     {{Figure::first, row.number("cusparse_ms")},
                                      {Figure::reuse, row.number("cusparse_reuse_ms")},
                                      {Figure::workspace, row.number("cusparse_mb")},
                                      {Figure::plan, row.number("cusparse_reuse_mb")}}};
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(path + ":" + std::to_string(number) + ": " + error.what());
    }
  }
  return published;
}

void add_published(const PublishedCase& published, CaseRecord& record) {
  if (record.products != published.products ||
      (record.nnz_c >= 0 && record.nnz_c != published.nnz_c)) {
    record.failures.push_back("the published case has " + std::to_string(published.products) +
                              " products and " + std::to_string(published.nnz_c) +
                              " entries, but this one has " + std::to_string(record.products) +
                              " and " + std::to_string(record.nnz_c));
    return;
  }
  double scale = 1;
  const auto measured = record.outcomes.find("cusparse");
  if (measured != record.outcomes.end() && measured->second.figures.contains(Figure::first)) {
    scale = measured->second.figures.at(Figure::first) / published.cusparse.at(Figure::first);
  }
  record.outcomes[field_name].figures = {{Figure::first, published.field_ms * scale}};
  record.outcomes[published_cusparse_name].figures = published.cusparse;
}

}  // namespace bench
