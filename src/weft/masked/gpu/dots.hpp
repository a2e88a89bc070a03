// Each wanted place of A·B as the dot product of a row of A and a column of B.
//
// A group of lanes owns a place. In each *step* a lane takes one entry of the shorter of the two
// and bisects the longer for it. A place with too many steps is cut into pieces, which other groups
// sum beforehand. Who adds what depends on the patterns alone, so the bits repeat.
#pragma once

#include <weft/core/collectives.hpp>
#include <weft/core/raw_csr.hpp>
#include <weft/masked/tuning.hpp>

namespace weft::detail::masked {

/// B by columns. Rows ascend within a column, and none repeats.
template <class Offset, class Ordinal>
struct Columns {
  const Ordinal* columns = nullptr;  ///< Of each entry.
  const Ordinal* rows = nullptr;
  /// Null if there are so many columns that their offsets would outweigh the matrices.
  const Offset* starts = nullptr;
  Offset nnz = 0;

  KOKKOS_FORCEINLINE_FUNCTION Offset start(Ordinal column) const {
    return starts != nullptr ? starts[column] : count_below(columns, nnz, column);
  }
};

/// The dot products of some places. Every pointer is into a plan.
template <class Offset, class Ordinal>
struct DotList {
  /// Entries of A and of Columns.
  struct Pair {
    Offset a_begin, a_length, b_begin, b_length;
    KOKKOS_FORCEINLINE_FUNCTION Offset steps() const { return lesser(a_length, b_length); }
  };

  std::int64_t places = 0;
  const Pair* pairs = nullptr;
  const Ordinal* b_rows = nullptr;
  int lane_bits = 0;  ///< A group has 2^lane_bits lanes.

  std::int64_t pieces = 0;
  const std::int64_t* first_piece = nullptr;  ///< For each place; null without pieces.
  void* piece_sums = nullptr;
  std::uint8_t* pieces_reached = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t piece_size() const {
    return std::int64_t(tuning::piece_steps) << lane_bits;
  }
};

/// Without values, it only finds which places a product reaches.
template <class Scalar, class Offset, class Ordinal, bool with_values>
struct Dots {
  using Pair = typename DotList<Offset, Ordinal>::Pair;
  static constexpr int resident_teams = sizeof(Scalar) + sizeof(Offset) > 12 ? 4 : 6;

  DotList<Offset, Ordinal> list;
  const Ordinal* a_entries = nullptr;  ///< With sorted rows and no repeats.
  const Scalar* a_values = nullptr;
  const Scalar* b_values = nullptr;  ///< By columns.
  Scalar* sums = nullptr;
  std::uint8_t* reached = nullptr;  ///< Set to 0 or 1, unless it is null.
  bool in_pieces = false;

  struct Part {
    Scalar sum{};
    int reached = 0;
  };

  KOKKOS_FORCEINLINE_FUNCTION Part intersect(const Pair& pair, std::int64_t step, std::int64_t end,
                                             int stride) const {
    const bool a_leads = pair.a_length <= pair.b_length;
    const Ordinal* keys = a_leads ? a_entries + pair.a_begin : list.b_rows + pair.b_begin;
    const Ordinal* others = a_leads ? list.b_rows + pair.b_begin : a_entries + pair.a_begin;
    const Offset length = greater(pair.a_length, pair.b_length);
    Part part;
    for (Offset at = 0; step < end; step += stride) {
      const Ordinal key = keys[step];
      at += count_below(others + at, Offset(length - at), key);
      if (at == length) break;
      if (others[at] != key) continue;
      part.reached = 1;
      if constexpr (with_values) {
        part.sum += a_values[pair.a_begin + (a_leads ? Offset(step) : at)] *
                    b_values[pair.b_begin + (a_leads ? at : Offset(step))];
      } else {
        break;
      }
    }
    return part;
  }

  KOKKOS_FORCEINLINE_FUNCTION Part of_piece(std::int64_t piece, int member, int lanes) const {
    const std::int64_t place = range_holding(list.first_piece + 1, list.places, piece);
    const Pair pair = list.pairs[place];
    const std::int64_t first = (piece - list.first_piece[place]) * list.piece_size();
    return intersect(pair, first + member, lesser(first + list.piece_size(), pair.steps()), lanes);
  }

  KOKKOS_FORCEINLINE_FUNCTION Part of_place(std::int64_t place, int member, int lanes) const {
    const Pair pair = list.pairs[place];
    if (pair.steps() <= list.piece_size()) return intersect(pair, member, pair.steps(), lanes);
    Part part;
    const std::int64_t end = list.first_piece[place + 1];
    for (std::int64_t piece = list.first_piece[place] + member; piece < end; piece += lanes) {
      if constexpr (with_values) part.sum += static_cast<const Scalar*>(list.piece_sums)[piece];
      part.reached |= int(list.pieces_reached[piece]);
    }
    return part;
  }

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const int lanes = 1 << list.lane_bits;
    const int member = team.lane() & (lanes - 1);
    const std::int64_t task = (global_warp(team) * Team::width + team.lane()) >> list.lane_bits;
    const bool exists = task < (in_pieces ? list.pieces : list.places);
    Part part;
    if (exists) part = in_pieces ? of_piece(task, member, lanes) : of_place(task, member, lanes);
    if constexpr (with_values) part.sum = group_reduce(team, lanes, part.sum, Sum());
    if (reached != nullptr) part.reached = group_reduce(team, lanes, part.reached, Greatest());
    if (!exists || member != 0) return;
    if constexpr (with_values) sums[task] = part.sum;
    if (reached != nullptr) reached[task] = std::uint8_t(part.reached);
  }
};

template <class Space, class Scalar, class Offset, class Ordinal, bool with_values>
void run_dots(const Space& exec, const Dots<Scalar, Offset, Ordinal, with_values>& dots) {
  const auto shape = [&](std::int64_t tasks) {
    const std::int64_t warps = divide_up(tasks << dots.list.lane_bits, Team<Space>::width);
    return warp_shape(exec, warps, Team<Space>::max_warps, 0);
  };
  auto pieces = dots;
  pieces.sums = static_cast<Scalar*>(dots.list.piece_sums);
  pieces.reached = dots.list.pieces_reached;
  pieces.in_pieces = true;
  Team<Space>::launch(exec, "weft::masked::dot_pieces", shape(dots.list.pieces), pieces);
  Team<Space>::launch(exec, "weft::masked::dots", shape(dots.list.places), dots);
}

}  // namespace weft::detail::masked
