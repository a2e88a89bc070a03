// Operations on one CSR matrix: checking, sorting, permuting, scaling and taking parts.
//
// Rows of A may be unsorted and may repeat columns, which add before anything else happens; A is
// never modified. A result is complete on return, shares nothing with A, has A's type, and its rows
// are sorted and free of repeats. Every fault is a weft::Error.
//
// A call that is given a RefillHandle also leaves a plan in it, for `refill`.
#pragma once

#include <weft/operations/call.hpp>

namespace weft {

/// Throws an error that names A's first fault, if it is not valid CSR. Returns whether its rows are
/// also sorted and free of repeats.
template <class Space, detail::AnyCsr Matrix>
bool validate(const Space& exec, const Matrix& A) {
  const auto a = detail::raw<Space>(A, "weft::validate", "A");
  return detail::OperationsFor<Matrix, Space>().validate(exec, a.pattern);
}

/// Returns A with sorted rows. Repeats add, in their stored order.
template <class Space, detail::AnyCsr Matrix>
Matrix sort_and_merge(const Space& exec, const Matrix& A) {
  return detail::sorted_by(exec, detail::OperationsFor<Matrix, Space>(), A);
}

template <class Planned, class Space, detail::AnyCsr Matrix>
Matrix sort_and_merge(const std::type_identity_t<Space>& exec, RefillHandle<Planned, Space>& handle,
                      const Matrix& A) {
  return detail::sorted_by(exec, handle.engine(), A);
}

/// Returns B with B(i, j) = A(row_order(i), column_order(j)). An empty View keeps the order.
template <class Space, detail::AnyCsr Matrix>
Matrix permute(const Space& exec, const Matrix& A, const detail::OrdinalsFor<Matrix>& row_order,
               const detail::OrdinalsFor<Matrix>& column_order) {
  return detail::permuted_by(exec, detail::OperationsFor<Matrix, Space>(), A, row_order,
                             column_order);
}

template <class Planned, class Space, detail::AnyCsr Matrix>
Matrix permute(const std::type_identity_t<Space>& exec, RefillHandle<Planned, Space>& handle,
               const Matrix& A, const detail::OrdinalsFor<Matrix>& row_order,
               const detail::OrdinalsFor<Matrix>& column_order) {
  return detail::permuted_by(exec, handle.engine(), A, row_order, column_order);
}

/// Returns the entries whose column minus row is at most `last`: -1 leaves out the diagonal.
template <class Space, detail::AnyCsr Matrix>
Matrix lower_triangle(const Space& exec, const Matrix& A, std::int64_t last = 0) {
  return detail::band_by(exec, detail::OperationsFor<Matrix, Space>(), "weft::lower_triangle", A,
                         {.highest = last});
}

template <class Planned, class Space, detail::AnyCsr Matrix>
Matrix lower_triangle(const std::type_identity_t<Space>& exec, RefillHandle<Planned, Space>& handle,
                      const Matrix& A, std::int64_t last = 0) {
  return detail::band_by(exec, handle.engine(), "weft::lower_triangle", A, {.highest = last});
}

/// Returns the entries whose column minus row is at least `first`: 1 leaves out the diagonal.
template <class Space, detail::AnyCsr Matrix>
Matrix upper_triangle(const Space& exec, const Matrix& A, std::int64_t first = 0) {
  return detail::band_by(exec, detail::OperationsFor<Matrix, Space>(), "weft::upper_triangle", A,
                         {.lowest = first});
}

template <class Planned, class Space, detail::AnyCsr Matrix>
Matrix upper_triangle(const std::type_identity_t<Space>& exec, RefillHandle<Planned, Space>& handle,
                      const Matrix& A, std::int64_t first = 0) {
  return detail::band_by(exec, handle.engine(), "weft::upper_triangle", A, {.lowest = first});
}

/// Returns A without its zeros, and without the small entries that `pruning` names. NaNs stay.
template <class Space, detail::AnyCsr Matrix>
Matrix prune(const Space& exec, const Matrix& A, const Pruning& pruning = {}) {
  return detail::pruned_by(exec, detail::OperationsFor<Matrix, Space>(), A, pruning);
}

/// A refill keeps the entries that this call chose, whatever their new values.
template <class Planned, class Space, detail::AnyCsr Matrix>
Matrix prune(const std::type_identity_t<Space>& exec, RefillHandle<Planned, Space>& handle,
             const Matrix& A, const Pruning& pruning = {}) {
  return detail::pruned_by(exec, handle.engine(), A, pruning);
}

/// Overwrites B's values with those that the handle's last call gives for A's. Both must have the
/// patterns of that call's operand and result, in the same or in new arrays. Allocates nothing. The
/// values are ready once `exec` has been fenced.
template <class Planned, class Space, detail::AnyCsr Operand, detail::AnyCsr Matrix>
void refill(const std::type_identity_t<Space>& exec, RefillHandle<Planned, Space>& handle,
            const Operand& A, const Matrix& B) {
  const auto a = detail::raw<Space>(A, "weft::refill", "A");
  const auto b = detail::raw<Space>(B, "weft::refill", "B");
  handle.engine().refill(exec, {a.pattern, {}}, a.values, b.pattern, B.values.data());
}

/// Returns a View of the main diagonal, with zeros where A stores nothing.
template <class Space, detail::AnyCsr Matrix>
auto diagonal(const Space& exec, const Matrix& A) {
  const auto a = detail::raw<Space>(A, "weft::diagonal", "A");
  detail::StorageFor<detail::Like<CsrMatrix, Matrix>, Space> d(exec);
  detail::OperationsFor<Matrix, Space>().diagonal(exec, a, d);
  return d.matrix(0, 0).values;
}

/// Returns B with B(i, j) = row_factors(i)·A(i, j)·column_factors(j). An empty View scales nothing.
template <class Space, detail::AnyCsr Matrix>
Matrix scale(const Space& exec, const Matrix& A, const detail::ScalarsFor<Matrix>& row_factors,
             const detail::ScalarsFor<Matrix>& column_factors) {
  using Scalar = typename detail::MatrixTraits<Matrix>::Scalar;
  return detail::derive(exec, "weft::scale", A, [&](const auto& a, auto& b) {
    detail::OperationsFor<Matrix, Space>().scale(exec, a, detail::span_of<Scalar>(row_factors),
                                                 detail::span_of<Scalar>(column_factors), b);
  });
}

}  // namespace weft
