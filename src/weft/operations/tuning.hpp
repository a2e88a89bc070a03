// The tuning constants of the matrix operations and conversions. None of them changes a result.
#pragma once

namespace weft::detail::operations::tuning {

/// A host thread walks 2^this entries after one search for their first row.
inline constexpr int host_tile_bits = 12;
/// A GPU thread searches among the rows of 2^this entries, whose offsets share a cache line or two.
inline constexpr int gpu_tile_bits = 6;
/// The most offsets that one triplet writes for the empty rows before it. After a longer gap every
/// row searches for its own.
inline constexpr int longest_gap = 32;
/// With this many triplets to an average row, gaps are few and may be longer.
inline constexpr int full_row = 8;
inline constexpr int longest_rare_gap = 1024;
/// Positions that a GPU thread loads before it uses one: enough for the bandwidth at half
/// occupancy.
inline constexpr int batch = 4;
/// Dense elements that a lane clears for each search in a row.
inline constexpr int cleared_per_lane = 32;
/// Rows of 32 dense elements that a warp loads before it looks at one.
inline constexpr int words_in_flight = 8;
/// Bits of a magnitude settled by one pass. Their counters take 8 KB of scratch.
inline constexpr int digit_bits = 11;
/// Magnitudes that one team counts: many for each atomic with which it ends.
inline constexpr int magnitudes_per_team = 16 << digit_bits;

}  // namespace weft::detail::operations::tuning
