// Gives a GPU thread several positions at once. One each would leave too few loads in flight, and a
// kernel that only moves data would be bound by the rate at which teams start.
#pragma once

#include <weft/core/arithmetic.hpp>
#include <weft/core/arrays.hpp>
#include <weft/core/lanes.hpp>
#include <weft/operations/tuning.hpp>

namespace weft::detail::operations {

/// A batch's positions are a warp's width apart, so that the warp reads side by side.
template <class Space>
struct Batches {
  static constexpr int step = Team<Space>::width;

  /// Enough batches of `size` for the positions, in whole warps.
  static std::int64_t count(std::int64_t positions, int size = tuning::batch) {
    return divide_up(positions, std::int64_t(step) * size) * step;
  }

  KOKKOS_FORCEINLINE_FUNCTION static std::int64_t first(std::int64_t batch,
                                                        int size = tuning::batch) {
    const auto lane = batch & (step - 1);
    return (batch - lane) * size + lane;
  }

  template <class Body, class Value>
  struct Sweep {
    using value_type = Value;

    Body body;
    std::int64_t batches, threads;

    KOKKOS_INLINE_FUNCTION void operator()(std::int64_t thread, Value& value) const {
      for (std::int64_t batch = thread; batch < batches; batch += threads) body(batch, value);
    }
  };

  /// Reduces body(batch, value). Kokkos would give each team a range of its own; here a GPU's
  /// threads sweep the arrays together, which its memory serves faster.
  template <class Value, class Body, class Reducer>
  static void reduce(const Space& exec, const char* label, std::int64_t batches, const Body& body,
                     Reducer&& reducer) {
    // The bounds cap the registers, so that half of the device's threads are resident at once.
    using Policy =
        Kokkos::RangePolicy<typename Space::execution_space, Kokkos::IndexType<std::int64_t>,
                            Kokkos::LaunchBounds<1024, 1>>;
    const std::int64_t resident = round_up(exec.concurrency() / 2, step);
    const std::int64_t threads = step == 1 ? batches : lesser(batches, resident);
    Kokkos::parallel_reduce(label, Policy(exec, 0, threads, Kokkos::ChunkSize(step)),
                            Sweep<Body, Value>{body, batches, threads}, reducer);
  }
};

}  // namespace weft::detail::operations
