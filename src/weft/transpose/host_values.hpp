// Refills a transpose's values on host threads. The processor's own prefetcher follows neither the
// gathered values nor, among them, the two streams, so all three are fetched ahead.
#pragma once

#include <weft/core/host_primitives.hpp>
#include <weft/transpose/tuning.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>

namespace weft::detail::transposition {

/// Sets to[k] to from[sources[k]], for a stretch of tuning::refill_entries.
template <class Scalar, class Offset>
struct GatherStretch {
  const Offset* sources;
  const Scalar* from;
  Scalar* to;
  std::int64_t nnz;
  bool conjugated;

  void operator()(std::int64_t stretch) const {
    constexpr int line = 64 / std::max(sizeof(Scalar), sizeof(Offset));
    const GatherStretch own = *this;  // No store can alias it.
    std::int64_t k = stretch * tuning::refill_entries;
    const std::int64_t end = std::min(k + tuning::refill_entries, nnz);
    for (const std::int64_t last = std::min(end, nnz - tuning::refill_distance); k + line <= last;
         k += line) {
      host::prefetch(own.sources + k, 4 * tuning::refill_distance * sizeof(Offset));
      host::prefetch(own.to + k, 2 * tuning::refill_distance * sizeof(Scalar));
      for (int i = 0; i < line; ++i) {
        host::prefetch(own.from + own.sources[k + i + tuning::refill_distance], 0);
        own.move(k + i);
      }
    }
    for (; k < end; ++k) own.move(k);
  }

  void move(std::int64_t k) const {
    Scalar value = from[sources[k]];
    if constexpr (!std::is_arithmetic_v<Scalar>) {
      if (conjugated) value = Kokkos::conj(value);
    }
    to[k] = value;
  }
};

}  // namespace weft::detail::transposition
