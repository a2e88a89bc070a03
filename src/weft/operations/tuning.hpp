// The tuning constants of the matrix operations and conversions. None of them changes a result.
#pragma once

namespace weft::detail::operations::tuning {

/// A host thread walks 2^this entries after one search for their first row.
inline constexpr int host_tile_bits = 12;
/// A GPU thread searches among the rows of 2^this entries, whose offsets share a cache line or two.
inline constexpr int gpu_tile_bits = 6;
/// The most offsets that one triplet writes for the empty rows before it. After a longer gap every
/// row searches for its own.
inline constexpr int longest_gap = 8;
/// Bits of a magnitude settled by one pass. Their counters take 8 KB of scratch.
inline constexpr int digit_bits = 11;
/// Magnitudes that one team counts: many for each atomic with which it ends.
inline constexpr int magnitudes_per_team = 16 << digit_bits;

}  // namespace weft::detail::operations::tuning
