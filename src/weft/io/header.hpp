// The banner and the size line of a Matrix Market file.
#pragma once

#include <cstdint>
#include <string>

namespace weft {

struct MatrixMarketHeader {
  enum class Object { matrix, vector };
  enum class Format { coordinate, array };
  enum class Field { real, integer, complex, pattern };
  enum class Symmetry { general, symmetric, skew_symmetric, hermitian };

  Object object = Object::matrix;
  Format format = Format::coordinate;
  Field field = Field::real;
  Symmetry symmetry = Symmetry::general;
  std::int64_t num_rows = 0;
  /// 1 for a vector.
  std::int64_t num_cols = 0;
  /// How many entries the file promises to list.
  std::int64_t listed_entries = 0;
  /// The number of the line that gives the sizes, from 1.
  std::int64_t size_line = 0;

  /// The most entries that the matrix can have once its other triangle is filled in.
  std::int64_t max_nnz() const;
  /// The banner's words, such as "matrix coordinate real general".
  std::string form() const;
};

namespace detail {

class TextInput;

/// Leaves `input` at the line after the sizes.
MatrixMarketHeader read_header(TextInput& input);

/// The lines of a file that come before its entries.
std::string header_text(const MatrixMarketHeader& header, const std::string& comment);

}  // namespace detail
}  // namespace weft
