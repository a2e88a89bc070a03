// Checks the operands of the SVD's calls, and keeps the block-Jacobi inverses.
#pragma once

#include <weft/core/arrays.hpp>
#include <weft/core/operation.hpp>
#include <weft/svd/decompose.hpp>
#include <weft/svd/diagonal_blocks.hpp>

namespace weft::detail {

template <class Space, class Scalar, class Offset, class Ordinal>
struct SvdEngine<Space, Scalar, Offset, Ordinal>::State : StateOn<Space> {
  using Real = batched::RealOf<Scalar>;

  explicit State(const Options& options)
      : StateOn<Space>(options), arena(this->ledger, "weft::block_jacobi::inverses") {}

  /// Returns how many singular values a block has.
  std::int64_t check_block(std::int64_t rows, std::int64_t cols) const {
    require_native(this->backend);
    if (greater(rows, cols) <= largest_svd_block) return lesser(rows, cols);
    throw Error(ErrorCode::invalid_argument,
                "the blocks are " + shape_text(rows, cols) + "; they may have at most " +
                    with_commas(largest_svd_block) + " rows and columns");
  }

  std::int64_t check_values(const Input& a, const Values& s) const {
    const std::int64_t k = check_block(a.first.num_rows, a.first.num_cols);
    batched::require_shape({"S", s}, a.count, k);
    batched::require_apart({"S", s}, {"A", a});
    return k;
  }

  static Real checked_cutoff(std::optional<double> cutoff, std::int64_t rows, std::int64_t cols) {
    if (!cutoff)
      return Real(jacobi::tuning::cutoff_margin * greater(rows, cols)) * batched::epsilon<Real>;
    if (*cutoff >= 0 && *cutoff < 1) return Real(*cutoff);
    throw Error(ErrorCode::invalid_argument,
                "the cutoff is " + std::to_string(*cutoff) + "; it must be from 0 to below 1");
  }

  void launch(const Space& exec, jacobi::Decompose<Scalar> kernel) const {
    const Input& a = kernel.a;
    if (a.count > 0 && a.first.num_rows > 0 && a.first.num_cols > 0) {
      kernel.launch(exec, fault.sink(1));
    }
  }

  /// Runs a call whose body gets the state and launches decompositions.
  template <class Body>
  static void run(SvdEngine& engine, const Space& exec, const char* operation, const Body& body) {
    run_unfenced(operation, [&] {
      require_default_device(exec);
      auto& own = engine.template state<State>();
      body(own);
      exec.fence();
      batched::throw_if_block_failed(own.fault.take());
    });
  }

  batched::FaultWord<Space> fault;
  Arena arena;
  Output inverses;
  /// Of the matrix, once a setup has succeeded.
  std::optional<std::int64_t> num_rows;
};

template <class Space, class Scalar, class Offset, class Ordinal>
void SvdEngine<Space, Scalar, Offset, Ordinal>::svd(const Space& exec, const Input& a,
                                                    const Output& u, const Values& s,
                                                    const Output& v) {
  State::run(*this, exec, "weft::svd", [&](State& own) {
    const std::int64_t k = own.check_values(a, s);
    const batched::Operand left("U", u), right("V", v);
    batched::require_shape(left, a.count, a.first.num_rows, k);
    batched::require_shape(right, a.count, a.first.num_cols, k);
    batched::require_apart(left, right);
    for (const batched::Operand& vectors : {left, right}) {
      batched::require_apart_or_same(vectors, {"A", a});
      batched::require_apart(vectors, {"S", s});
    }
    own.launch(exec, {.a = a, .u = u, .v = v, .s = s});
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void SvdEngine<Space, Scalar, Offset, Ordinal>::singular_values(const Space& exec, const Input& a,
                                                                const Values& s) {
  State::run(*this, exec, "weft::singular_values", [&](State& own) {
    own.check_values(a, s);
    own.launch(exec, {.a = a, .s = s});
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void SvdEngine<Space, Scalar, Offset, Ordinal>::pseudo_inverse(const Space& exec, const Input& a,
                                                               const Output& x,
                                                               std::optional<double> cutoff) {
  State::run(*this, exec, "weft::pseudo_inverse", [&](State& own) {
    const std::int64_t rows = a.first.num_rows, cols = a.first.num_cols;
    own.check_block(rows, cols);
    batched::require_shape({"X", x}, a.count, cols, rows);
    batched::require_apart_or_same({"X", x}, {"A", a});
    own.launch(exec, {.a = a, .inverse = x, .cutoff = State::checked_cutoff(cutoff, rows, cols)});
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
std::int64_t SvdEngine<Space, Scalar, Offset, Ordinal>::setup(const Space& exec,
                                                              const jacobi::AnyMatrix<Scalar>& a,
                                                              int size,
                                                              std::optional<double> cutoff) {
  const std::int64_t rows = a.arrays.num_rows * a.arrays.height;
  const std::int64_t cols = a.arrays.num_cols * a.arrays.width;
  std::int64_t singular = 0;
  Output blocks;
  State::run(*this, exec, "weft::block_jacobi_setup", [&](State& own) {
    own.num_rows.reset();
    own.inverses = {};
    if (own.check_block(size, size) < 1 || rows != cols) {
      throw Error(ErrorCode::invalid_argument, "A is " + shape_text(rows, cols) +
                                                   " and the block size is " + with_commas(size) +
                                                   "; A must be square, and the size at least 1");
    }
    const auto least = State::checked_cutoff(cutoff, size, size);
    const std::int64_t count = divide_up(rows, size);
    Arena& arena = own.arena;
    arena.rewind();
    arena.reserve(Arena::bytes_for<Scalar>(count * size * size) + Arena::bytes_for<int>(count));
    Scalar* data = arena.take<Scalar>(count * size * size);
    int* ranks = arena.take<int>(count);
    blocks = {{data, size, size, 1, size}, count, size * size};

    std::int64_t malformed = 0;
    Kokkos::parallel_reduce("weft::block_jacobi::copy", indices(exec, count * size),
                            jacobi::CopyBlocks<Scalar>{a.arrays, blocks}, malformed);
    if (malformed > 0 || rows == 0) a.validate();
    own.launch(exec, {.a = {{data, size, size, 1, size}, count, size * size},
                      .inverse = blocks,
                      .ranks = ranks,
                      .cutoff = least});
    Kokkos::parallel_reduce("weft::block_jacobi::count", indices(exec, count),
                            jacobi::CountSingular{ranks, rows, size}, singular);
  });
  state<State>().num_rows = rows;
  state<State>().inverses = blocks;
  return singular;
}

template <class Space, class Scalar, class Offset, class Ordinal>
void SvdEngine<Space, Scalar, Offset, Ordinal>::apply(const Space& exec, Scalar alpha,
                                                      const RawDense<const Scalar>& x, Scalar beta,
                                                      const RawDense<Scalar>& y) {
  run_unfenced("weft::block_jacobi_apply", [&] {
    require_default_device(exec);
    const auto& own = state<State>();
    if (!own.num_rows) {
      throw Error(ErrorCode::invalid_argument,
                  "the handle has no inverses; call block_jacobi_setup first");
    }
    batched::require_shape({"x", x}, *own.num_rows, x.num_cols);
    batched::require_shape({"y", y}, x.num_rows, x.num_cols);
    batched::require_apart({"y", y}, {"x", x});
    Kokkos::parallel_for("weft::block_jacobi::multiply", indices(exec, y.num_rows * y.num_cols),
                         jacobi::MultiplyBlocks<Scalar>{own.inverses, alpha, beta, x, y});
    if (options().check_pattern) exec.fence();
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
auto SvdEngine<Space, Scalar, Offset, Ordinal>::inverses() -> const Output& {
  return state<State>().inverses;
}

}  // namespace weft::detail
