// Chooses a matrix type at run time, from those that the library was compiled for.
#pragma once

#include <weft/config.hpp>
#include <weft/core/csr_matrix.hpp>
#include <weft/core/error.hpp>
#include <weft/io/header.hpp>

#include <algorithm>
#include <limits>
#include <type_traits>

namespace weft::cli {

/// What a matrix type must hold.
struct Needs {
  bool complex = false;
  std::int64_t dimension = 0;
  std::int64_t nnz = 0;

  void include(std::int64_t num_rows, std::int64_t num_cols, std::int64_t entries) {
    dimension = std::max({dimension, num_rows, num_cols});
    nnz = std::max(nnz, entries);
  }

  void include(const MatrixMarketHeader& header) {
    complex = complex || header.field == MatrixMarketHeader::Field::complex;
    include(header.num_rows, header.num_cols, header.max_nnz());
  }
};

template <class Scalar, class Space, class Job>
void with_indices(const Needs& needs, const Job& job) {
  constexpr std::int64_t narrow = std::numeric_limits<std::int32_t>::max();
  // The narrowest that holds the matrix; failing that the widest, whose reader then says why not.
  [[maybe_unused]] const bool narrow_ordinals = needs.dimension <= narrow;
#ifdef WEFT_HAS_32_32
  using Narrow = CsrMatrix<Scalar, Space>;
  if (narrow_ordinals && needs.nnz <= narrow) return job(std::type_identity<Narrow>());
#endif
#ifdef WEFT_HAS_64_32
  using Mixed = CsrMatrix<Scalar, Space, std::int64_t>;
  if (narrow_ordinals) return job(std::type_identity<Mixed>());
#endif
#if defined(WEFT_HAS_64_64)
  job(std::type_identity<CsrMatrix<Scalar, Space, std::int64_t, std::int64_t>>());
#elif defined(WEFT_HAS_64_32)
  job(std::type_identity<Mixed>());
#else
  job(std::type_identity<Narrow>());
#endif
}

/// Calls job(std::type_identity<Matrix>()) for a double-precision Matrix on Space.
template <class Space, class Job>
void with_matrix_type(const Needs& needs, [[maybe_unused]] const Job& job) {
#ifdef WEFT_HAS_DOUBLE
  if (!needs.complex) return with_indices<double, Space>(needs, job);
#endif
#ifdef WEFT_HAS_COMPLEX_DOUBLE
  if (needs.complex) return with_indices<Kokkos::complex<double>, Space>(needs, job);
#endif
  throw Error(ErrorCode::invalid_argument, std::string("this build lacks ") +
                                               (needs.complex ? "complex_double" : "double") +
                                               " values; add that to Weft_SCALARS");
}

}  // namespace weft::cli
