// The batched SVD's constants.
#pragma once

namespace weft::detail::jacobi::tuning {

/// Convergence is quadratic and takes about ten sweeps at the largest size. This only ends a loop
/// that should never last.
inline constexpr int most_sweeps = 60;
/// Rows that a lane loads before it stores any, since the compiler must assume that they alias.
inline constexpr int rotation_depth = 4;
/// The most rows of a column of A for a lane. With more, the scratch for a warp's blocks leaves too
/// few warps on a multiprocessor; with fewer, more lanes repeat each rotation's square roots.
inline constexpr int rows_per_lane = 8;
/// Blocks get more lanes than that until they occupy one in this many of the device's threads.
inline constexpr int threads_per_busy_lane = 8;
/// But a lane keeps enough rows to outweigh one more shuffle, or across warps, a barrier.
inline constexpr int idle_rows_per_lane = 2;
inline constexpr int team_rows_per_lane = 4;
/// Warps never meet, so small teams waste the least scratch on the one that converges last.
inline constexpr int warps = 2;
/// A host team's share, in elements, which outweighs the cost of starting it.
inline constexpr int host_elements = 1024;
/// The default cutoff, over max(m, n)·ε. Rounding leaves singular values of a few ε in place of 0.
inline constexpr int cutoff_margin = 4;

}  // namespace weft::detail::jacobi::tuning
