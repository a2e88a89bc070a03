// y = β·y, which is all that is left of an update without terms.
#pragma once

#include <weft/apply/dense.hpp>
#include <weft/core/arrays.hpp>

namespace weft::detail {

template <class Space, class Scalar>
void scale_dense(const Space& exec, const Scalar beta, const RawDense<Scalar> y) {
  if (beta == Scalar(1)) return;
  if (y.num_cols == 1) {  // Spares a division for each element.
    return Kokkos::parallel_for(
        "weft::scale_dense", indices(exec, y.num_rows),
        KOKKOS_LAMBDA(std::int64_t i) { update(y(i, 0), Scalar(), Scalar(), beta); });
  }
  Kokkos::parallel_for(
      "weft::scale_dense", indices(exec, y.num_rows * y.num_cols), KOKKOS_LAMBDA(std::int64_t i) {
        const auto at = y.piece_at(i, y.num_cols);
        update(y(at.row, at.place), Scalar(), Scalar(), beta);
      });
}

}  // namespace weft::detail
