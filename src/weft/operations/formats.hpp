// Carries triplets and dense Views to the precompiled code.
#pragma once

#include <weft/core/coo_matrix.hpp>
#include <weft/operations/call.hpp>

namespace weft::detail {

template <class Space, class... Types>
auto raw_triplets(const CooMatrix<Types...>& a, const char* operation) {
  using Traits = MatrixTraits<CsrMatrix<Types...>>;
  using Offset = typename Traits::Offset;
  using Ordinal = typename Traits::Ordinal;
  static_assert(Kokkos::SpaceAccessibility<Space, typename Traits::Memory>::accessible,
                "The execution space cannot reach this matrix's memory");
  check_triplets({std::int64_t(a.num_rows()), std::int64_t(a.num_cols()), a.nnz(),
                  std::int64_t(a.columns.extent(0)), std::int64_t(a.values.extent(0)),
                  std::numeric_limits<Offset>::max(), std::numeric_limits<Ordinal>::max()},
                 operation);
  const auto posing = [&](const auto& indices) {
    return RawPattern<Offset, Ordinal>{nullptr, span_of<Ordinal>(indices).data(),
                                       Ordinal(a.num_rows()), Ordinal(a.num_cols()),
                                       Offset(a.nnz())};
  };
  return RawTriplets<Offset, Ordinal>{posing(a.rows), posing(a.columns)};
}

template <class Matrix, class Space, class Engine, class Coo>
Matrix assembled_by(const Space& exec, Engine&& engine, const Coo& A) {
  StorageFor<Matrix, Space> b(exec);
  engine.from_coo(exec, raw_triplets<Space>(A, "weft::to_csr"), A.values.data(), b);
  return b.matrix(A.num_rows(), A.num_cols());
}

}  // namespace weft::detail
