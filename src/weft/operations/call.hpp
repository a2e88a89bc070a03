// What the public operations and conversions share: their handle, and the way to the engine.
#pragma once

#include <weft/core/handle.hpp>
#include <weft/operations/engine.hpp>

namespace weft {

/// Owns the plan of the last call that it was passed to: which of the operand's values make each of
/// the result's. `refill` then repeats that call on new values. One thread uses a handle at a time.
template <detail::AnyCsr Matrix, class Space = detail::SpaceOf<Matrix>>
class RefillHandle
    : public detail::Handle<detail::EngineFor<detail::OperationsEngine, Matrix, Space>, Space> {
  using Base = detail::Handle<detail::EngineFor<detail::OperationsEngine, Matrix, Space>, Space>;

 public:
  RefillHandle() = default;
  explicit RefillHandle(const Options& options) : Base(options) {}
};

namespace detail {

template <class Matrix, class Space>
using OperationsFor = EngineFor<OperationsEngine, Matrix, Space>;

/// Format<Scalar, Space, Offset, Ordinal> with the types of Matrix.
template <template <class...> class Format, class Matrix>
struct WithTypesOf {
  using Traits = MatrixTraits<Matrix>;
  using type = Format<typename Traits::Scalar, typename Traits::Values::device_type,
                      typename Traits::RowMap::non_const_value_type,
                      typename Traits::Entries::non_const_value_type>;
};

template <template <class...> class Format, class... Types>
struct WithTypesOf<Format, CsrMatrix<Types...>> {
  using type = Format<Types...>;
};

template <template <class...> class Format, class Matrix>
using Like = typename WithTypesOf<Format, Matrix>::type;

/// Arguments that any contiguous View of Matrix's scalars, or of its ordinals, converts to.
template <class Matrix>
using ScalarsFor = Kokkos::View<const typename MatrixTraits<Matrix>::Scalar*,
                                typename MatrixTraits<Matrix>::Memory>;
template <class Matrix>
using OrdinalsFor = Kokkos::View<const typename MatrixTraits<Matrix>::Entries::value_type*,
                                 typename MatrixTraits<Matrix>::Memory>;

template <class T, class View>
std::span<const T> span_of(const View& view) {
  return {reinterpret_cast<const T*>(view.data()), view.extent(0)};
}

template <class Matrix, class Space>
using StorageFor = ViewStorage<Matrix, typename Space::execution_space>;

/// Returns the matrix of A's shape and type that step(raw A, storage) makes.
template <class Space, class Matrix, class Step>
Matrix derive(const Space& exec, const char* operation, const Matrix& A, const Step& step) {
  const auto a = raw<Space>(A, operation, "A");
  StorageFor<Matrix, Space> b(exec);
  step(a, b);
  return b.matrix(a.pattern.num_rows, a.pattern.num_cols);
}

template <class Space, class Engine, class Matrix>
Matrix sorted_by(const Space& exec, Engine&& engine, const Matrix& A) {
  return derive(exec, "weft::sort_and_merge", A,
                [&](const auto& a, auto& b) { engine.sort_and_merge(exec, a, b); });
}

template <class Space, class Engine, class Matrix>
Matrix permuted_by(const Space& exec, Engine&& engine, const Matrix& A,
                   const OrdinalsFor<Matrix>& rows, const OrdinalsFor<Matrix>& columns) {
  using Ordinal = typename MatrixTraits<Matrix>::Ordinal;
  return derive(exec, "weft::permute", A, [&](const auto& a, auto& b) {
    engine.permute(exec, a, span_of<Ordinal>(rows), span_of<Ordinal>(columns), b);
  });
}

template <class Space, class Engine, class Matrix>
Matrix band_by(const Space& exec, Engine&& engine, const char* operation, const Matrix& A,
               Band band) {
  return derive(exec, operation, A,
                [&](const auto& a, auto& b) { engine.band(exec, operation, a, band, b); });
}

template <class Space, class Engine, class Matrix>
Matrix pruned_by(const Space& exec, Engine&& engine, const Matrix& A, const Pruning& pruning) {
  return derive(exec, "weft::prune", A,
                [&](const auto& a, auto& b) { engine.prune(exec, a, pruning, b); });
}

}  // namespace detail
}  // namespace weft
