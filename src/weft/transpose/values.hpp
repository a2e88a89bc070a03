// The kernels that refill and conjugate a transpose's values.
#pragma once

#include <weft/core/arithmetic.hpp>
#include <weft/core/lanes.hpp>
#include <weft/core/operation.hpp>
#include <weft/core/sorted_values.hpp>
#include <weft/transpose/host_values.hpp>
#include <weft/transpose/transposer.hpp>
#include <weft/transpose/tuning.hpp>

namespace weft::detail::transposition {

/// Sets to[k] to from[sources[k]], or without sources to from[k]. A thread takes `count` entries,
/// `lanes` apart.
template <class Scalar, class Offset, int count, int lanes>
struct MoveValues {
  const Offset* sources;
  const Scalar* from;
  Scalar* to;
  std::int64_t nnz;
  bool conjugated;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t thread) const {
    const std::int64_t first = thread / lanes * (lanes * count) + thread % lanes;
    Scalar values[count] = {};
    WEFT_UNROLL
    for (int item = 0; item < count; ++item) {
      const std::int64_t k = first + item * lanes;
      if (k < nnz) values[item] = from[sources != nullptr ? sources[k] : k];
    }
    WEFT_UNROLL
    for (int item = 0; item < count; ++item) {
      if constexpr (!std::is_arithmetic_v<Scalar>) {
        if (conjugated) values[item] = Kokkos::conj(values[item]);
      }
      if (first + item * lanes < nnz) to[first + item * lanes] = values[item];
    }
  }
};

template <class Scalar, class Space, class Offset, class Ordinal>
void fill_values(const Space& exec, const SortedRows<Space, Offset, Ordinal>& plan,
                 const Scalar* from, bool conjugated, Scalar* to) {
  constexpr int count = runs_on_host<Space> ? 1 : tuning::values_per_thread;
  constexpr int lanes = warp_width<Space>;
  const Offset* sources = plan.sources;
  if (plan.first_source != nullptr) {
    gather_sorted_values(exec, plan, from, to);
    sources = nullptr;
  }
  if (sources == nullptr && !conjugated) return;
  const std::int64_t nnz = plan.pattern.nnz;
  if constexpr (runs_on_host<Space>) {
    if (sources != nullptr) {
      return Kokkos::parallel_for(
          "weft::transpose::values", indices(exec, divide_up(nnz, tuning::refill_entries)),
          GatherStretch<Scalar, Offset>{sources, from, to, nnz, conjugated});
    }
  }
  Kokkos::parallel_for("weft::transpose::values",
                       indices(exec, divide_up(nnz, count * lanes) * lanes),
                       MoveValues<Scalar, Offset, count, lanes>{
                           sources, sources != nullptr ? from : to, to, nnz, conjugated});
}

/// Fills `to` by a plan. If that has no sources, `to` holds the values already, unconjugated.
template <class Space, class Offset, class Ordinal>
void fill_values(const Space& exec, const SortedRows<Space, Offset, Ordinal>& plan,
                 const AnyValues& from, void* to) {
  const auto fill = [&](auto zero) {
    using Scalar = decltype(zero);
    fill_values(exec, plan, static_cast<const Scalar*>(from.data), from.conjugated,
                static_cast<Scalar*>(to));
  };
  if (from.size == sizeof(float)) return fill(0.0F);
  if (!from.complex) return fill(0.0);
  if (from.size == 2 * sizeof(float)) return fill(Kokkos::complex<float>());
  fill(Kokkos::complex<double>());
}

}  // namespace weft::detail::transposition
