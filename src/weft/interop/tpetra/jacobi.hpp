// Turns A·P into P − ωD⁻¹·A·P in place. A rank's part of A is not square, so its diagonal is found
// through the maps. Since A stores its diagonal, each row of P lies within that row of A·P.
#pragma once

#include <weft/interop/tpetra/axis.hpp>
#include <weft/interop/tpetra/job.hpp>

namespace weft::detail::distributed {

template <class Matrix>
class Jacobi {
  using Index = Ordinal<Matrix>;
  using Value = Scalar<Matrix>;

 public:
  /// `rows` and `columns` are those of A's local part.
  void plan(const typename Axis<Matrix>::Map& rows, const typename Matrix::map_type& columns) {
    rows_ = rows;
    const std::size_t size = rows->getLocalNumElements();
    factors_ = allocate<Array<Matrix, Value>>("weft::tpetra::factors", size);
    if (columns.isLocallyFitted(*rows)) return;
    std::vector<Index> numbers(size);
    for (std::size_t i = 0; i < size; ++i) {
      numbers[i] = columns.getLocalElement(rows->getGlobalElement(Index(i)));
    }
    own_columns_ = to_device<Matrix>("weft::tpetra::own_columns", numbers);
  }

  /// Throws if a row of the valid matrix `a` lacks its diagonal entry.
  void require_diagonal(const Local<Matrix>& a) const {
    const Index* own = own_columns_.data();
    const auto graph = a.graph;
    refuse_first(
        "has no diagonal entry", KOKKOS_LAMBDA(Index i) {
          const Index column = own != nullptr ? own[i] : i;
          for (auto k = graph.row_map(i); k < graph.row_map(i + 1); ++k) {
            if (graph.entries(k) == column) return false;
          }
          return true;
        });
  }

  /// Finds each row's −ω/d. Throws if a d is zero.
  void find_factors(const Local<Matrix>& a, const Damping<Matrix> damping) const {
    const Index* own = own_columns_.data();
    Value* factors = factors_.data();
    refuse_first(
        "has zero on the diagonal", KOKKOS_LAMBDA(Index i) {
          if (damping.inverse_diagonal != nullptr) {
            factors[i] = -damping.omega * damping.inverse_diagonal[i];
            return false;
          }
          const Index column = own != nullptr ? own[i] : i;
          Value diagonal{};
          for (auto k = a.graph.row_map(i); k < a.graph.row_map(i + 1); ++k) {
            if (a.graph.entries(k) == column) diagonal += a.values(k);
          }
          factors[i] = -damping.omega / diagonal;
          return diagonal == Value();
        });
  }

  /// `p` has a row for each column of A, and `s` holds A·P.
  void apply(const Local<Matrix>& p, const Local<Matrix>& s) const {
    const Index* own = own_columns_.data();
    const Value* factors = factors_.data();
    Kokkos::parallel_for(
        "weft::tpetra::smooth", indices(Space<Matrix>(), s.numRows()), KOKKOS_LAMBDA(Index i) {
          const auto first = s.graph.row_map(i), end = s.graph.row_map(i + 1);
          const Value factor = factors[i];
          for (auto k = first; k < end; ++k) s.values(k) *= factor;
          const Index row = own != nullptr ? own[i] : i;
          auto slot = first;
          for (auto k = p.graph.row_map(row); k < p.graph.row_map(row + 1); ++k) {
            const Index column = p.graph.entries(k);
            if (s.graph.entries(slot) < column) ++slot;
            // A sorted row of P often has neighbouring columns. Otherwise, bisect.
            if (s.graph.entries(slot) != column) {
              slot = first;
              for (auto span = end - first; span > 1; span -= span / 2) {
                if (s.graph.entries(slot + span / 2) <= column) slot += span / 2;
              }
            }
            s.values(slot) += p.values(k);
          }
        });
  }

  /// Public, as nvcc asks of a function that holds a kernel.
  template <class IsFaulty>
  void refuse_first(const char* fault, const IsFaulty is_faulty) const {
    const auto size = Index(factors_.size());
    Index row = size;
    Kokkos::parallel_reduce(
        "weft::tpetra::diagonal", indices(Space<Matrix>(), size),
        KOKKOS_LAMBDA(std::int64_t i, Index & first) {
          if (is_faulty(Index(i)) && i < first) first = Index(i);
        },
        Kokkos::Min<Index>(row));
    if (row >= size) return;
    throw Error(ErrorCode::invalid_argument,
                "global row " + with_commas(rows_->getGlobalElement(row)) + " of A " + fault +
                    "; smoothing divides by the diagonal, so store one that is not zero");
  }

 private:
  typename Axis<Matrix>::Map rows_;
  Array<Matrix, Index> own_columns_;  ///< Each row's diagonal column. Empty if that is its number.
  Array<Matrix, Value> factors_;
};

}  // namespace weft::detail::distributed
