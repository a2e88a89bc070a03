// Lists the parts of rows whose pieces get only a few products from each segment.
//
// A *part* is what one segment has in one piece. Here a cut is an index into the row's map, so a
// part is known from its segment's record and two cuts, all of which neighbouring lanes load
// together.
#pragma once

#include <weft/spgemm/gpu/pieces.hpp>

namespace weft::detail::gpu {

template <class Offset>
struct MappedSegment {
  Offset b_begin;
  int map_begin;
  int map_end;
};

template <class Offset, class Ordinal>
struct PackedPieces {
  std::int64_t count = 0;
  const Piece<Ordinal>* pieces = nullptr;
  int* cuts = nullptr;
  MappedSegment<Offset>* segments = nullptr;
  int slots = 0;  ///< The most in a piece.
  int segments_per_turn = 0;
};

/// The team of a row's first piece lists the whole row, whose map it then reads only once.
template <class Offset, class Ordinal>
struct ListParts {
  static constexpr int resident_teams = 6;

  MapJob<Offset, Ordinal> job;  // Its counts are offsets by now.
  PackedPieces<Offset, Ordinal> packed;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const Piece<Ordinal> piece = packed.pieces[team.rank()];
    if (piece.first_slot != 0) return;
    const Offset a_begin = job.operands.a.row_map[piece.row];
    const int segments = int(job.operands.a.row_map[piece.row + 1] - a_begin);
    const int count = int(job.counts[piece.row + 1] - job.counts[piece.row]);
    const std::uint8_t* row_slots = job.map + job.map_offsets[piece.row];
    const Ordinal anchor = job.operands.anchor(piece.row);

    int mapped = 0;
    for (int first = 0; first < segments; first += threads_of(team)) {
      const int s = first + thread_of(team);
      const auto segment =
          s < segments ? job.operands.segment(a_begin + s, a_begin) : Segment<Offset>();
      const Prefix<int> prefix = team_scan(team, int(segment.mapped()));
      const int end = mapped + prefix.before + int(segment.mapped());
      const int begin = end - int(segment.length);
      mapped += prefix.total;
      if (s >= segments) continue;

      packed.segments[piece.segments + s] = {segment.begin, begin, end};
      int* cuts = packed.cuts + piece.cuts + s;
      int cut = begin;
      for (int edge = piece.slots; edge < count; edge += piece.slots, cuts += segments) {
        // A warp's segments lie side by side in the map, but there a longer row's slots wrap.
        cut += count <= 1 << 16
                   ? count_below(reinterpret_cast<const std::uint16_t*>(row_slots) + cut, end - cut,
                                 std::uint16_t(edge))
                   : count_below(job.operands.b.entries + segment.begin + (cut - begin), end - cut,
                                 landmark<Ordinal>(row_slots, edge) + anchor);
        *cuts = cut;
      }
    }
  }
};

}  // namespace weft::detail::gpu
