// A picture of a matrix's pattern, whose size does not grow with the matrix.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace weft::cli {

/// Counts entries in a grid of cells, and shades each cell by its count.
class Spy {
 public:
  Spy(std::int64_t num_rows, std::int64_t num_cols);

  void add(std::int64_t row, std::int64_t col) {
    ++counts_[std::size_t(row / rows_.per_cell * cols_.cells + col / cols_.per_cell)];
  }

  std::string svg(const std::string& title) const;

 private:
  struct Axis {
    /// `longest` is the greater of the matrix's two dimensions.
    Axis(std::int64_t indices, std::int64_t longest);

    std::int64_t size;
    std::int64_t per_cell;
    std::int64_t cells;
    std::int64_t cell_pixels;

    std::int64_t pixels() const { return cells * cell_pixels; }
  };

  /// Outlines the cells of each shade, in cell units.
  std::vector<std::string> paths(std::int64_t most) const;

  Axis rows_;
  Axis cols_;
  std::vector<std::int64_t> counts_;
};

}  // namespace weft::cli
