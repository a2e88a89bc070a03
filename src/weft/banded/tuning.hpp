// The banded solvers' constants. The GPU's were measured on an H100, in double.
#pragma once

#include <cstdint>

namespace weft::detail::banded::tuning {

// Sweeps.

/// Rows that a thread loads before it uses the first: a sector of each array, and enough loads in
/// flight for a GPU's bandwidth.
inline constexpr int sweep_depth = 4;
/// Systems that a host thread takes in turns: enough to hide the divisions, and when they are
/// interleaved, enough to use whole pairs of cache lines.
inline constexpr int host_strided_group = 4;
inline constexpr int host_interleaved_group = 32;
/// Fewer rows than this are not worth another host thread.
inline constexpr std::int64_t host_rows_per_thread = 2048;
/// Small teams spread a few thousand systems over every multiprocessor.
inline constexpr int sweep_warps = 2;
/// One in this many of a GPU's threads sweeps at a time. More only add workspace.
inline constexpr int threads_per_resident_sweep = 4;
/// A GPU sweeps once it has a system for each of this many of its threads. With fewer, the sweep's
/// chain of dependent steps takes longer than the tiles' extra arithmetic.
inline constexpr int tridiagonal_threads_per_sweep = 16;
inline constexpr int pentadiagonal_threads_per_sweep = 64;
/// Up to here a pentadiagonal sweep is shorter than the joins of a tile.
inline constexpr int pentadiagonal_short_rows = 32;

// Tiles.

/// Rows that a thread reduces in its registers. Twice as many would spill.
inline constexpr int leaf_rows = 8;
/// A tile's threads, unless more let it hold whole systems. Small teams overlap one's loads with
/// another's joins.
inline constexpr int tile_threads = 128;
/// Of each row, a tile of interleaved systems reads what memory delivers at once; or one sector, if
/// that saves the second pass.
inline constexpr int good_run_bytes = 64;
inline constexpr int least_run_bytes = 32;
/// Up to this many rows in all, one launch matters more than whole sectors.
inline constexpr std::int64_t cached_rows = 1 << 19;

}  // namespace weft::detail::banded::tuning
