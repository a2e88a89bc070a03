// Cuts rows that are too long for one team into pieces: ranges of slots, each with its own team.
//
// A cut says how many entries of a segment lie to the left of a piece. A row has one for each
// segment and each piece after its first.
#pragma once

#include <weft/core/arrays.hpp>
#include <weft/spgemm/gpu/fill_classes.hpp>

namespace weft::detail::gpu {

template <class Ordinal>
struct Piece {
  Ordinal row;
  Ordinal first_slot;
  int slots;
  /// Where the cuts at the piece's right edge start; those at its left edge end there.
  std::int64_t cuts;
  /// How many segments the cut rows before this one have.
  std::int64_t segments;
};

struct PieceCursors {
  std::int64_t first_pieces = 0;
  std::int64_t other_pieces = 0;
  std::int64_t cuts = 0;
  std::int64_t segments = 0;
  std::int64_t strips = 0;
};

template <class Offset, class Ordinal>
struct ListPieces {
  const Ordinal* rows;
  const Offset* a_row_map;
  const Offset* c_row_map;
  const int* products;
  FillLimits limits;
  ClassTotals first_class;
  PieceCursors* cursors;
  Piece<Ordinal>* pieces;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    const Ordinal row = rows[i];
    const std::int64_t segments = a_row_map[row + 1] - a_row_map[row];
    const std::int64_t count = c_row_map[row + 1] - c_row_map[row];
    const std::int64_t slots = limits.slots_per_piece(count, segments, products[row]);
    const std::int64_t parts = divide_up(count, slots);
    const std::int64_t first =
        i < first_class.rows
            ? Kokkos::atomic_fetch_add(&cursors->first_pieces, parts)
            : first_class.work + Kokkos::atomic_fetch_add(&cursors->other_pieces, parts);
    const std::int64_t cuts = Kokkos::atomic_fetch_add(&cursors->cuts, segments * (parts - 1));
    const std::int64_t before = Kokkos::atomic_fetch_add(&cursors->segments, segments);
    for (std::int64_t p = 0; p < parts; ++p) {
      pieces[first + p] = {row, Ordinal(p * slots), int(lesser(slots, count - p * slots)),
                           cuts + p * segments, before};
    }
  }
};

template <class Offset, class Ordinal>
struct FindCuts {
  static constexpr int resident_teams = 8;

  MapJob<Offset, Ordinal> job;
  const Piece<Ordinal>* pieces;
  int* cuts;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const Piece<Ordinal> piece = pieces[team.rank()];
    if (piece.first_slot == 0) return;
    const Ordinal edge = landmark<Ordinal>(job.map + job.map_offsets[piece.row], piece.first_slot) +
                         job.operands.anchor(piece.row);
    const Offset a_begin = job.operands.a.row_map[piece.row];
    const std::int64_t segments = job.operands.a.row_map[piece.row + 1] - a_begin;
    for (std::int64_t s = thread_of(team); s < segments; s += threads_of(team)) {
      const auto segment = job.operands.lone_segment(a_begin + Offset(s));
      cuts[piece.cuts - segments + s] =
          count_below(job.operands.b.entries + segment.begin, int(segment.length), edge);
    }
  }
};

}  // namespace weft::detail::gpu
