// How the warps of one launch wait for each other.
//
// Work is numbered so that it needs only what has a lower number, and a team takes its number by
// ticket once it is running. So whatever a warp waits for belongs to a warp that has started, in
// whatever order the device starts teams. Waiting loops are left by the whole warp together, and a
// lane never waits inside one for another lane.
//
// A value is its own signal: its place holds a mark until it is published, so one load both asks
// and fetches, and no fence is needed.
#pragma once

#include <weft/core/collectives.hpp>

namespace weft::detail::solving {

/// The start of scratch, for the collectives and the tickets.
inline constexpr int ticket_bytes = collective_bytes + 16;

/// The team's number. It is also a barrier.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION int team_ticket(const Team& team, int* counter) {
  int* shared = scratch_at<int>(team, collective_bytes);
  if (thread_of(team) == 0) {
    shared[0] = Kokkos::atomic_fetch_add(counter, 1);
    shared[1] = 0;
  }
  team.barrier();
  return shared[0];
}

/// The warp's number. Within a team the numbers go out in order of arrival.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION std::int64_t warp_ticket(const Team& team, int* counter) {
  const std::int64_t first = std::int64_t(team_ticket(team, counter)) * team.warps();
  int* arrivals = scratch_at<int>(team, collective_bytes) + 1;
  return first + team.shuffle(team.lane() == 0 ? team.scratch_fetch_add(arrivals, 1) : 0, 0);
}

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

template <class To, class From>
KOKKOS_FORCEINLINE_FUNCTION To same_bits(From from) {
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

/// Reads a word that another multiprocessor may be writing.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T peek(const T* place) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  BitsOf<T> bits;
  if constexpr (sizeof(T) == 4) {
    asm volatile("ld.relaxed.gpu.global.b32 %0, [%1];" : "=r"(bits) : "l"(place));
  } else {
    asm volatile("ld.relaxed.gpu.global.b64 %0, [%1];" : "=l"(bits) : "l"(place));
  }
  return same_bits<T>(bits);
#else
  return *static_cast<const volatile T*>(place);
#endif
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION void post(T* place, T value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  const auto bits = same_bits<BitsOf<T>>(value);
  if constexpr (sizeof(T) == 4) {
    asm volatile("st.relaxed.gpu.global.b32 [%1], %0;" ::"r"(bits), "l"(place) : "memory");
  } else {
    asm volatile("st.relaxed.gpu.global.b64 [%1], %0;" ::"l"(bits), "l"(place) : "memory");
  }
#else
  *static_cast<volatile T*>(place) = value;
#endif
}

KOKKOS_FORCEINLINE_FUNCTION void pause_for([[maybe_unused]] int nanoseconds) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  if (nanoseconds > 0) __nanosleep(nanoseconds);
#endif
}

/// The mark is a NaN whose leading 32 bits are set. A result that looks so loses its sign.
template <class Real>
struct Signal {
  static constexpr int shift = 8 * sizeof(Real) - 32;

  KOKKOS_FORCEINLINE_FUNCTION static Real mark() { return same_bits<Real>(~BitsOf<Real>(0)); }
  KOKKOS_FORCEINLINE_FUNCTION static bool is_mark(Real value) {
    return std::uint32_t(same_bits<BitsOf<Real>>(value) >> shift) == ~0U;
  }
  KOKKOS_FORCEINLINE_FUNCTION static Real read(const Real* place) { return peek(place); }
  KOKKOS_FORCEINLINE_FUNCTION static void publish(Real* place, Real value) {
    post(place, is_mark(value) ? same_bits<Real>(~BitsOf<Real>(0) >> 1) : value);
  }
};

/// Each part signals for itself, so the two need not arrive together.
template <class Real>
struct Signal<Kokkos::complex<Real>> {
  using Scalar = Kokkos::complex<Real>;
  using Part = Signal<Real>;

  KOKKOS_FORCEINLINE_FUNCTION static Scalar mark() { return {Part::mark(), Part::mark()}; }
  KOKKOS_FORCEINLINE_FUNCTION static bool is_mark(const Scalar& value) {
    return Part::is_mark(value.real()) || Part::is_mark(value.imag());
  }
  KOKKOS_FORCEINLINE_FUNCTION static Scalar read(const Scalar* place) {
    const auto* parts = reinterpret_cast<const Real*>(place);
    return {peek(parts), peek(parts + 1)};
  }
  KOKKOS_FORCEINLINE_FUNCTION static void publish(Scalar* place, const Scalar& value) {
    Part::publish(reinterpret_cast<Real*>(place), value.real());
    Part::publish(reinterpret_cast<Real*>(place) + 1, value.imag());
  }
};

/// Replaces each mark among `values` with what is published at place(its index).
template <class Team, class Scalar, int count, class Place>
KOKKOS_FORCEINLINE_FUNCTION void await(const Team& team, Scalar (&values)[count],
                                       const Place& place, int pause = 0) {
  for (;; pause_for(pause)) {
    WEFT_UNROLL
    for (int i = 0; i < count; ++i) {
      if (Signal<Scalar>::is_mark(values[i])) values[i] = Signal<Scalar>::read(place(i));
    }
    bool waiting = false;
    WEFT_UNROLL
    for (int i = 0; i < count; ++i) waiting |= Signal<Scalar>::is_mark(values[i]);
    if (!any_lane(team, waiting)) return;
  }
}

/// Waits, with pauses, for each lane's `place` that is not null.
template <class Team, class Scalar>
KOKKOS_FORCEINLINE_FUNCTION void await_gate(const Team& team, const Scalar* place, int pause) {
  Scalar value[1] = {place != nullptr ? Signal<Scalar>::mark() : Scalar()};
  await(
      team, value, [&](int) { return place; }, pause);
}

}  // namespace weft::detail::solving
