// Selection without sorting: each pass counts the next digit of the keys that share the digits
// settled so far.
#pragma once

#include <weft/core/collectives.hpp>
#include <weft/operations/patterns.hpp>
#include <weft/operations/tuning.hpp>

namespace weft::detail::operations {

struct CountDigits {
  static constexpr int resident_teams = 8;
  static constexpr int digits = 1 << tuning::digit_bits;

  const std::uint64_t* keys;
  std::int64_t count;
  std::uint64_t settled;
  int shift;
  std::int64_t* totals;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    int* counters = scratch_at<int>(team, 0);
    for (int digit = thread_of(team); digit < digits; digit += threads_of(team))
      counters[digit] = 0;
    team.barrier();
    const std::int64_t first = std::int64_t(team.rank()) * tuning::magnitudes_per_team;
    const std::int64_t end = lesser(first + tuning::magnitudes_per_team, count);
    for (std::int64_t k = first + thread_of(team); k < end; k += threads_of(team)) {
      const std::uint64_t head = keys[k] >> shift;
      if (head / digits == settled) team.scratch_fetch_add(counters + head % digits, 1);
    }
    team.barrier();
    for (int digit = thread_of(team); digit < digits; digit += threads_of(team)) {
      if (counters[digit] != 0) Kokkos::atomic_add(totals + digit, std::int64_t(counters[digit]));
    }
  }
};

template <class Space, class Offset, class Ordinal>
std::uint64_t Patterns<Space, Offset, Ordinal>::nth_smallest(const std::uint64_t* keys,
                                                             std::int64_t count,
                                                             std::int64_t rank) const {
  constexpr int digits = CountDigits::digits;
  const LaunchShape shape{divide_up(count, tuning::magnitudes_per_team), Team<Space>::max_warps,
                          digits * int(sizeof(int))};
  auto* totals = work.take<std::int64_t>(digits);
  std::uint64_t settled = 0;
  for (int shift = 63 / tuning::digit_bits * tuning::digit_bits; shift >= 0;
       shift -= tuning::digit_bits) {
    fill_zero(exec, totals, digits);
    Team<Space>::launch(exec, "weft::prune::count_digits", shape,
                        CountDigits{keys, count, settled, shift, totals});
    const auto counts =
        read_back(exec, reinterpret_cast<const Kokkos::Array<std::int64_t, digits>*>(totals));
    int digit = 0;
    for (; rank >= counts[digit]; ++digit) rank -= counts[digit];
    settled = settled * digits + digit;
  }
  return settled;
}

}  // namespace weft::detail::operations
