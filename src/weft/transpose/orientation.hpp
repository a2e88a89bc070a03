// How an operand is marked as transposed.
#pragma once

#include <weft/core/matrix_traits.hpp>

namespace weft {

/// Whether a transposition also conjugates. Real values are the same either way.
enum class Conjugate { no, yes };

/// A matrix that a product is to read as its transpose. It shares the matrix's Views.
template <detail::AnyCsr Matrix>
struct Transposed {
  Matrix matrix;
  Conjugate conjugate = Conjugate::no;
};

/// Aᵀ as an operand of spgemm. Nothing is computed here.
template <detail::AnyCsr Matrix>
Transposed<Matrix> transposed(const Matrix& A) {
  return {A, Conjugate::no};
}

/// Aᴴ as an operand of spgemm. Nothing is computed here.
template <detail::AnyCsr Matrix>
Transposed<Matrix> conjugate_transposed(const Matrix& A) {
  return {A, Conjugate::yes};
}

namespace detail {

struct Orientation {
  bool transposed = false;
  Conjugate conjugate = Conjugate::no;
};

/// The matrix in an operand, and how it is read.
template <class Matrix>
const Matrix& stored(const Matrix& a) {
  return a;
}
template <class Matrix>
const Matrix& stored(const Transposed<Matrix>& a) {
  return a.matrix;
}
template <class Matrix>
Orientation orientation_of(const Matrix& /*a*/) {
  return {};
}
template <class Matrix>
Orientation orientation_of(const Transposed<Matrix>& a) {
  return {true, a.conjugate};
}

template <class Operand>
using Stored = std::decay_t<decltype(detail::stored(std::declval<const Operand&>()))>;

template <class Operand>
concept AnyOperand = AnyCsr<Stored<Operand>>;

/// A RawCsr as it is stored, and how it is read.
template <class Csr>
struct RawOperand : Csr {
  Orientation orientation;

  /// A pattern without arrays, in the shape that is read.
  auto shape() const {
    decltype(Csr::pattern) bare{nullptr, nullptr, this->pattern.num_rows, this->pattern.num_cols};
    if (orientation.transposed) std::swap(bare.num_rows, bare.num_cols);
    return bare;
  }
};

template <class Space, class Operand>
RawOperand<typename MatrixTraits<Stored<Operand>>::Raw> raw_operand(const Operand& a,
                                                                    const char* operation,
                                                                    const char* name,
                                                                    Reads reads = Reads::values) {
  return {raw<Space>(detail::stored(a), operation, name, reads), detail::orientation_of(a)};
}

}  // namespace detail
}  // namespace weft
