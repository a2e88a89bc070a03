// The sizes that the sum's kernels work in.
#pragma once

namespace weft::detail::sums {

/// A GPU lane's share of a tile. It must fit one mask, and being odd spreads the lanes over the
/// banks of scratch.
inline constexpr int steps_per_lane = 31;

/// Warps share nothing, so small teams lose nothing and leave the device sooner.
inline constexpr int warps_per_team = 4;

/// Loads that a lane issues before it uses the first, which keeps the memory busy.
inline constexpr int columns_in_flight = 8;
inline constexpr int words_in_flight = 4;

/// Long enough to hide the search for its start, and short enough to share out small matrices.
inline constexpr int host_tile_steps = 8192;

/// A core's own prefetcher does not run far enough ahead of several streams at once.
inline constexpr int host_prefetch_bytes = 2048;

}  // namespace weft::detail::sums
