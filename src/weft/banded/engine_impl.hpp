// Checks the operands, chooses between sweeps and tiles, and turns a fault into an error.
#pragma once

#include <weft/banded/engine.hpp>
#include <weft/banded/sweeps.hpp>
#include <weft/banded/tiles.hpp>
#include <weft/core/operation.hpp>

namespace weft::detail {

template <class Space, class Scalar, class Offset, class Ordinal>
struct BandedEngine<Space, Scalar, Offset, Ordinal>::State : StateOn<Space> {
  explicit State(const Options& options)
      : StateOn<Space>(options), arena(this->ledger, "weft::banded::workspace") {}

  template <int half>
  banded::Systems<Scalar, half> checked(const Input* diagonals, const Input& b,
                                        const Output& x) const {
    static constexpr const char* names[] = {"A.second_lower", "A.lower", "A.diagonal", "A.upper",
                                            "A.second_upper"};
    require_native(this->backend);
    const Input& main = diagonals[half];
    const bool shared = main.num_cols == 1;
    batched::require_shape({"b", b}, main.num_rows, shared ? b.num_cols : main.num_cols);
    batched::require_shape({"x", x}, b.num_rows, b.num_cols);
    batched::require_apart_or_same({"x", x}, {"b", b});
    banded::Systems<Scalar, half> systems{
        {}, main.row_stride, shared ? 0 : main.col_stride, b, x, fault.sink(x.num_rows)};
    for (int d = 0; d <= 2 * half; ++d) {
      const batched::Operand diagonal(names[2 - half + d], diagonals[d]);
      batched::require_shape(diagonal, main.num_rows, main.num_cols);
      batched::require_apart({"x", x}, diagonal);
      if (!batched::same_layout(diagonal, {"", main})) {
        throw Error(ErrorCode::invalid_argument,
                    diagonal.name + std::string(" and A.diagonal have different strides; give all "
                                                "the diagonals one layout"));
      }
      systems.diagonals[d] = diagonals[d].data;
    }
    return systems;
  }

  template <bool pivoting, int half>
  void launch(const Space& exec, const banded::Systems<Scalar, half>& systems) {
    namespace tuning = banded::tuning;
    if (systems.rows() == 0 || systems.count() == 0) return;
    arena.rewind();
    if constexpr (Team<Space>::width > 1) {
      using Rules = std::conditional_t<pivoting, banded::PivotedSegments<Scalar, half>,
                                       banded::PlainSegments<Scalar>>;
      const banded::TileSolver<Rules, Space> tiles(exec, systems);
      const auto fills = [&](int threads_per_sweep) {
        return systems.count() * threads_per_sweep >= exec.concurrency();
      };
      const bool sweeps = half == 1 ? systems.interleaved() && !tiles.takes_one_pass() &&
                                          fills(tuning::tridiagonal_threads_per_sweep)
                                    : systems.rows() <= tuning::pentadiagonal_short_rows ||
                                          fills(tuning::pentadiagonal_threads_per_sweep);
      if (!sweeps) return tiles.solve(arena);
    }
    banded::sweep<pivoting>(exec, systems, arena);
  }

  /// `body` returns the state once it has launched a solve.
  template <class Body>
  static void run(const Space& exec, const char* operation, bool waits, const Body& body) {
    batched::FaultKey first = batched::no_fault;
    run_unfenced(operation, [&] {
      require_default_device(exec);
      State& state = body();
      if (!waits) return;
      exec.fence();
      first = state.fault.take();
    });
    // Thrown inside, it would come out as a plain Error.
    batched::throw_if_system_failed(first, operation);
  }

  batched::FaultWord<Space> fault;
  Arena arena;
};

template <class Space, class Scalar, class Offset, class Ordinal>
void BandedEngine<Space, Scalar, Offset, Ordinal>::tridiagonal(
    const Space& exec, const std::array<Input, 3>& diagonals, const Input& b, const Output& x,
    Pivoting pivoting) {
  State::run(exec, "weft::solve_tridiagonal", options().check_pattern, [&]() -> State& {
    auto& own = state<State>();
    const auto systems = own.template checked<1>(diagonals.data(), b, x);
    if (pivoting == Pivoting::none) {
      own.template launch<false>(exec, systems);
    } else {
      own.template launch<true>(exec, systems);
    }
    return own;
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void BandedEngine<Space, Scalar, Offset, Ordinal>::pentadiagonal(
    const Space& exec, const std::array<Input, 5>& diagonals, const Input& b, const Output& x) {
  State::run(exec, "weft::solve_pentadiagonal", options().check_pattern, [&]() -> State& {
    auto& own = state<State>();
    own.template launch<true>(exec, own.template checked<2>(diagonals.data(), b, x));
    return own;
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void BandedEngine<Space, Scalar, Offset, Ordinal>::finish(const Space& exec) {
  State::run(exec, "weft::check_pivots", true, [&]() -> State& { return state<State>(); });
}

}  // namespace weft::detail
