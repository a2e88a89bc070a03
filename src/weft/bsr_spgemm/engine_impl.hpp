// The three calls on block matrices: shape checks, empty products and the guard on a plan.
#pragma once

#include <weft/bsr_spgemm/engine.hpp>
#include <weft/bsr_spgemm/gpu_blocks.hpp>
#include <weft/bsr_spgemm/host_blocks.hpp>
#include <weft/core/plan_guard.hpp>
#include <weft/spgemm/product.hpp>

namespace weft::detail {

/// The shape of C's blocks.
inline BlockShape product_block(BlockShape a, BlockShape b) {
  const BlockShape c{a.height, b.width};
  if (a.width == b.height && std::int64_t(c.height) * c.width <= largest<int>) return c;
  throw Error(ErrorCode::invalid_argument,
              "A's blocks are " + shape_text(a.height, a.width) + " and B's are " +
                  shape_text(b.height, b.width) +
                  (a.width == b.height ? "; C's must have fewer than 2^31 elements"
                                       : "; A's must be as wide as B's are high"));
}

template <class Space, class Scalar, class Offset, class Ordinal>
struct BsrSpgemmEngine<Space, Scalar, Offset, Ordinal>::State : StateOn<Space> {
  explicit State(const Options& options)
      : StateOn<Space>(options),
        kernels(this->ledger),
        guard("ABC", "spgemm_symbolic", options.check_pattern) {
    require_native(options.backend);
  }

  /// False if there is nothing to compute; C then has its pattern.
  bool begin(const Space& exec, const Bsr& a, const Bsr& b, Result<Offset, Ordinal>& c) {
    guard.forget();
    product_block(a.block, b.block);
    check_inner_size(a.pattern, b.pattern, "A's pattern", "B's pattern");
    if (a.pattern.nnz > 0 && b.pattern.nnz > 0) return true;
    empty_product(exec, a.pattern, b.pattern, c);
    return false;
  }

  static std::int64_t elements(const Bsr& m) {
    return std::int64_t(m.pattern.nnz) * m.block.height * m.block.width;
  }

  std::conditional_t<runs_on_host<Space>, HostBlocks<Space, Scalar, Offset, Ordinal>,
                     GpuBlocks<Space, Scalar, Offset, Ordinal>>
      kernels;
  PlanGuard guard;
};

template <class Space, class Scalar, class Offset, class Ordinal>
void BsrSpgemmEngine<Space, Scalar, Offset, Ordinal>::multiply(const Space& exec, const Bsr& a,
                                                               const Bsr& b,
                                                               ResultStorage& storage) {
  run_fenced(exec, "weft::spgemm", [&] {
    auto& own = state<State>();
    Result<Offset, Ordinal> c(storage, a.pattern.num_rows, b.pattern.num_cols);
    if (own.begin(exec, a, b, c)) own.kernels.multiply(exec, a, b, c);
    c.template allocate_values<Scalar>();
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void BsrSpgemmEngine<Space, Scalar, Offset, Ordinal>::symbolic(const Space& exec, const Bsr& a,
                                                               const Bsr& b,
                                                               ResultStorage& storage) {
  run_fenced(exec, "weft::spgemm_symbolic", [&] {
    auto& own = state<State>();
    Result<Offset, Ordinal> c(storage, a.pattern.num_rows, b.pattern.num_cols);
    if (own.begin(exec, a, b, c)) own.kernels.symbolic(exec, a, b, c);
    auto* values = c.template allocate_values<Scalar>();
    fill_zero(exec, values,
              State::elements({c.pattern(), values, product_block(a.block, b.block)}));
    own.guard.record(exec, {a.pattern, b.pattern, c.pattern()});
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void BsrSpgemmEngine<Space, Scalar, Offset, Ordinal>::numeric(const Space& exec, const Bsr& a,
                                                              const Bsr& b, const Bsr& c,
                                                              Scalar* c_values) {
  run_unfenced("weft::spgemm_numeric", [&] {
    auto& own = state<State>();
    own.guard.check(exec, {a.pattern, b.pattern, c.pattern});
    if (const BlockShape block = product_block(a.block, b.block); block != c.block) {
      throw Error(ErrorCode::invalid_argument,
                  "C's blocks are " + shape_text(c.block.height, c.block.width) +
                      ", but the product's are " + shape_text(block.height, block.width) +
                      "; give C blocks of that shape");
    }
    check_own_values(a.values, State::elements(a), b.values, State::elements(b), c_values,
                     State::elements(c));
    if (c.pattern.nnz > 0) own.kernels.numeric(exec, a, b, c.pattern, c_values);
  });
}

}  // namespace weft::detail
