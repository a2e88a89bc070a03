// What the benchmarks of dense batches share. They make their own operands, whatever the case.
#pragma once

#include "ops/contest.hpp"

#include <algorithm>
#include <utility>

namespace bench::ops {

/// Registers an operation that runs with the first case only.
template <void (*run)(Contest&)>
void once(Contest& contest) {
  static bool done = false;
  if (!std::exchange(done, true)) run(contest);
}

/// A count under --size.
inline int scaled(const Contest& contest, int count) {
  return std::max(1, int(count * contest.settings().size));
}

/// A small --size can make two shapes the same.
inline bool is_timed(const Contest& contest, const std::string& figure) {
  return std::ranges::count(contest.timings, figure, &Timing::figure) > 0;
}

/// From -1 to 1, the same for the same arguments.
KOKKOS_INLINE_FUNCTION double noise(std::uint64_t place, std::uint64_t stream) {
  std::uint64_t z = (place * 8 + stream + 1) * 0x9E3779B97F4A7C15U;
  z = (z ^ (z >> 32)) * 0xBF58476D1CE4E5B9U;
  return double((z ^ (z >> 29)) % (1 << 30)) / (1 << 29) - 1;
}

}  // namespace bench::ops
