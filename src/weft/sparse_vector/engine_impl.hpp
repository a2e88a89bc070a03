// Checks a sparse vector, merges its repeats where they would race, and launches the kernel.
#pragma once

#include <weft/apply/scale.hpp>
#include <weft/core/operation.hpp>
#include <weft/core/sorted_values.hpp>
#include <weft/sparse_vector/kernels.hpp>

namespace weft::detail {

template <class Space, class Scalar, class Offset, class Ordinal>
struct VectorEngine<Space, Scalar, Offset, Ordinal>::State : StateOn<Space> {
  explicit State(const Options& options)
      : StateOn<Space>(options), arena(this->ledger, "weft::sparse_vector::workspace") {}

  static RawDense<Scalar> values_of(const Sparse& x) { return {x.values, x.nnz, 1, 1, 1}; }

  /// Throws unless x suits a dense vector of `length`. Returns whether its indices ascend.
  bool check(const Space& exec, const Sparse& x, std::int64_t length) const {
    require_native(this->backend);
    if (x.nnz != x.value_count || x.nnz > largest<Offset>) {
      throw Error(ErrorCode::malformed_matrix,
                  "x has " + with_commas(x.nnz) + " indices and " + with_commas(x.value_count) +
                      " values; it needs as many of each, and at most " +
                      with_commas(largest<Offset>));
    }
    std::int64_t fault = largest<std::int64_t>;
    if (x.nnz == 0) return true;
    Kokkos::parallel_reduce("weft::sparse_vector::check", indices(exec, x.nnz),
                            vectors::FindFault<Ordinal>{x.indices, x.nnz, length},
                            Kokkos::Min<std::int64_t>(fault));
    if (fault >= x.nnz) return fault > x.nnz;
    throw Error(ErrorCode::malformed_matrix, "entry " + with_commas(fault) + " of x has index " +
                                                 with_commas(read_back(exec, x.indices + fault)) +
                                                 "; indices count from 0 and must be below " +
                                                 with_commas(length));
  }

  /// Checks x, and returns it, or a copy with its repeats added if it has any.
  Sparse distinct(const Space& exec, const Sparse& x, const Output& y) {
    check_apart(y, "y", values_of(x), "x");
    if (check(exec, x, y.num_rows)) return x;
    arena.rewind();
    auto* row_map = arena.take<Offset>(2);
    Kokkos::parallel_for("weft::sparse_vector::one_row", indices(exec, 2),
                         vectors::OneRow<Offset>{row_map, Offset(x.nnz)});
    const auto columns = Ordinal(lesser<std::int64_t>(y.num_rows, largest<Ordinal>));
    const auto sorted = SortedRows<Space, Offset, Ordinal>::make(
        exec, {row_map, x.indices, 1, columns, Offset(x.nnz)}, arena);
    const std::int64_t nnz = sorted.pattern.nnz;
    if (nnz == x.nnz) return x;
    auto* values = arena.take<Scalar>(nnz);
    gather_sorted_values(exec, sorted, x.values, values);
    return {sorted.pattern.entries, values, nnz, nnz};
  }

  static void move(const Space& exec, const vectors::MovePairs<Scalar, Ordinal>& pairs) {
    Kokkos::parallel_for("weft::sparse_vector::move", indices(exec, pairs.x.nnz), pairs);
  }

  Arena arena;
};

template <class Space, class Scalar, class Offset, class Ordinal>
void VectorEngine<Space, Scalar, Offset, Ordinal>::axpby(const Space& exec, Scalar alpha,
                                                         const Sparse& x, Scalar beta,
                                                         const Output& y) {
  run_fenced(exec, "weft::axpby", [&] {
    const Sparse merged = state<State>().distinct(exec, x, y);
    scale_dense(exec, beta, y);
    if (alpha != Scalar()) State::move(exec, {vectors::Move::add, merged, y, alpha, {}});
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
Scalar VectorEngine<Space, Scalar, Offset, Ordinal>::dot(const Space& exec, const Sparse& x,
                                                         const Input& y, Conjugate conjugate) {
  Scalar sum{};
  run_fenced(exec, "weft::dot", [&] {
    state<State>().check(exec, x, y.num_rows);
    Kokkos::parallel_reduce("weft::sparse_vector::dot", indices(exec, x.nnz),
                            vectors::AddProduct<Scalar, Ordinal>{x, y, conjugate == Conjugate::yes},
                            sum);
  });
  return sum;
}

template <class Space, class Scalar, class Offset, class Ordinal>
void VectorEngine<Space, Scalar, Offset, Ordinal>::gather(const Space& exec, const Input& y,
                                                          const Sparse& x) {
  run_fenced(exec, "weft::gather", [&] {
    state<State>().check(exec, x, y.num_rows);
    check_apart(State::values_of(x), "x", y, "y");
    const Output only_read{const_cast<Scalar*>(y.data), y.num_rows, 1, y.row_stride, 1};
    State::move(exec, {vectors::Move::gather, x, only_read, {}, {}});
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void VectorEngine<Space, Scalar, Offset, Ordinal>::scatter(const Space& exec, const Sparse& x,
                                                           const Output& y) {
  run_fenced(exec, "weft::scatter", [&] {
    State::move(exec, {vectors::Move::scatter, state<State>().distinct(exec, x, y), y, {}, {}});
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void VectorEngine<Space, Scalar, Offset, Ordinal>::rotate(const Space& exec, Scalar c, Scalar s,
                                                          const Sparse& x, const Output& y) {
  run_fenced(exec, "weft::rotate", [&] {
    const std::int64_t places = state<State>().distinct(exec, x, y).nnz;
    if (places != x.nnz) {
      throw Error(ErrorCode::invalid_argument, "x has " + with_commas(x.nnz) +
                                                   " entries but only " + with_commas(places) +
                                                   " different indices; merge the repeats first");
    }
    State::move(exec, {vectors::Move::rotate, x, y, c, s});
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void VectorEngine<Space, Scalar, Offset, Ordinal>::gemv(const Space& exec, Scalar alpha,
                                                        const Input& m, const Sparse& x,
                                                        Scalar beta, const Output& y) {
  run_fenced(exec, "weft::gemv", [&] {
    if (m.num_rows != y.num_rows) {
      throw Error(ErrorCode::invalid_argument, "M is " + shape_text(m.num_rows, m.num_cols) +
                                                   " and y has " + with_commas(y.num_rows) +
                                                   " elements; y needs one for each row");
    }
    state<State>().check(exec, x, m.num_cols);
    check_apart(y, "y", m, "M");
    check_apart(y, "y", State::values_of(x), "x");
    if (alpha == Scalar() || x.nnz == 0) return scale_dense(exec, beta, y);
    // Rows that lie side by side get as few lanes each as still occupy the device.
    constexpr int width = Team<Space>::width;
    int lanes = 1;
    while (lanes < lesser<std::int64_t>(width, x.nnz) &&
           (!m.by_columns() || m.num_rows * lanes < exec.concurrency()))
      lanes *= 2;
    const int warp_rows = width == 1 ? 64 : width / lanes;
    Team<Space>::launch(
        exec, "weft::sparse_vector::gemv", warp_shape(exec, divide_up(m.num_rows, warp_rows), 4, 0),
        vectors::MultiplyColumns<Scalar, Ordinal>{alpha, beta, m, x, y, lanes, warp_rows});
  });
}

}  // namespace weft::detail
