// Shares out items evenly over a warp whose lanes each bring a different number of them.
#pragma once

#include <weft/core/collectives.hpp>

namespace weft::detail {

/// The lane that brought an item. `before` is from a warp_scan of the lanes' counts.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION int lane_holding(const Team& team, int before, int item) {
  int lane = 0;
  WEFT_UNROLL
  for (int half = Team::width / 2; half > 0; half /= 2) {
    if (team.shuffle(before, lane + half) <= item) lane += half;
  }
  return lane;
}

}  // namespace weft::detail
