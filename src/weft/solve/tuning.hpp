// The constants of triangular solves and incomplete factorisations.
#pragma once

#include <cstdint>

namespace weft::detail::solving::tuning {

// On a GPU.

/// The terms of a solve that a lane holds in registers while it waits. With more a row needs fewer
/// shuffles, and the device holds fewer waiting rows.
inline constexpr int terms_per_lane = 4;
/// A warp watches one value from this many levels back before it polls all of its own, so that the
/// thousands that are early do not crowd the cache. At 2 the watch delays long rows.
inline constexpr int gate_levels = 4;
/// Nanoseconds between looks at a gate.
inline constexpr int gate_pause = 100;
/// Levels of at most this many warps, on average, go to the largest teams, which pass values from
/// level to level in scratch. Wider ones go to small teams, which spread over the device.
inline constexpr int narrow_level = 16;
inline constexpr int narrow_team_warps = 32;
inline constexpr int wide_team_warps = 8;
/// The bytes of right-hand sides that a lane solves for together, sharing the matrix's loads.
inline constexpr int panel_bytes = 32;
/// The right-hand sides of one launch, each of which takes a vector of workspace.
inline constexpr int columns_per_launch = 32;
/// The bytes of earlier rows' values that a lane of a factorisation waits for together.
inline constexpr int elimination_bytes = 64;
/// A lane's scratch for the places of those values. A row with more steps searches again while
/// others wait for it.
inline constexpr int span_bytes = 256;
/// Small teams hand their multiprocessor on sooner.
inline constexpr int elimination_warps = 4;
/// A single factorisation skips the levels if the device has this many threads for each row. It
/// then holds a good part of the rows at once, and the levels would cost more than they save.
inline constexpr int threads_per_unsorted_row = 16;
/// The levels that a lane of the analysis reads at once.
inline constexpr int level_reads = 8;
/// Nanoseconds that a warp of the analysis rests after a round that taught it nothing. Without the
/// rest, the polls of a 3D grid's early warps slow those that can work by half.
inline constexpr int level_pause = 500;
/// The whole warp helps a row with more than this left to read, which saves a round trip or more.
inline constexpr int helped_row = 64;

// On a host. Weights count rows and entries alike; one is about a nanosecond of a solve.

/// A task: enough to outweigh two atomics and the cold start of its streams.
inline constexpr std::int64_t task_weight = 2048;
/// What a jump to other rows costs, and a wait for other threads.
inline constexpr std::int64_t jump_weight = 16;
inline constexpr std::int64_t wait_weight = 600;
/// A step of a pipeline: enough to outweigh passing its lane's line between two cores.
inline constexpr std::int64_t step_weight = 512;
/// Tasks by level take about this much longer than their weights say, as their rows lie apart.
inline constexpr double level_penalty = 1.5;
/// Less than this is not worth waking the threads for.
inline constexpr std::int64_t shared_weight = 1 << 16;
/// Threads are used if they promise to take less than this share of one thread's time.
inline constexpr double shared_time = 0.8;
/// Looks at a counter before a thread yields, in case the one that it waits for has no core.
inline constexpr int spins = 2048;
/// Entries by which a solve fetches ahead. A core alone keeps too few lines in flight, above all of
/// a falling stream.
inline constexpr int entries_ahead = 192;
/// The right-hand sides that share a pass over the matrix.
inline constexpr int host_panel = 4;
/// An earlier row this many times longer than the one being factorised is searched, not read.
inline constexpr int search_ratio = 16;

}  // namespace weft::detail::solving::tuning
