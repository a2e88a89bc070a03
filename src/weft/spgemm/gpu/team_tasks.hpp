// Writes out the work of each team that fills a row or a piece: where it goes, and all its strips.
//
// With the strips listed in the plan, a team that fills never waits for a scan or a search.
#pragma once

#include <weft/spgemm/gpu/pieces.hpp>
#include <weft/spgemm/gpu/strips.hpp>

namespace weft::detail::gpu {

template <class Offset>
struct TeamTask {
  std::int64_t first_strip;
  std::int64_t map_offset;
  Offset c_begin;
  int strips;
  int slots;
  std::uint16_t first_slot;  ///< Modulo 65,536, as in the map.
  bool wide;
};

template <class Offset>
struct StripList {
  Strip<Offset>* strips = nullptr;
  Offset* a_entries = nullptr;  ///< The entry of A that scales each strip.
};

/// Teams take the pieces first and then the whole rows of `job`.
template <class Offset, class Ordinal>
struct ListStrips {
  static constexpr int resident_teams = 6;

  MapJob<Offset, Ordinal> job;  // Its counts are offsets by now.
  const Piece<Ordinal>* pieces;
  std::int64_t piece_count;
  const int* cuts;
  std::int64_t* cursor;
  StripList<Offset> list;
  TeamTask<Offset>* tasks;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const int thread = thread_of(team);
    const int threads = threads_of(team);
    const bool whole = team.rank() >= piece_count;
    Piece<Ordinal> piece = whole ? Piece<Ordinal>{job.rows[team.rank() - piece_count], 0, 0, 0, 0}
                                 : pieces[team.rank()];
    const Offset a_begin = job.operands.a.row_map[piece.row];
    const int segments = int(job.operands.a.row_map[piece.row + 1] - a_begin);
    const Offset c_begin = job.counts[piece.row];
    const Offset count = job.counts[piece.row + 1] - c_begin;
    if (whole) piece.slots = int(count);
    const auto from = [&](int s) {
      return piece.first_slot > 0 ? cuts[piece.cuts - segments + s] : 0;
    };
    const auto to = [&](int s) {
      return piece.first_slot + piece.slots < count
                 ? cuts[piece.cuts + s]
                 : int(job.operands.lone_segment(a_begin + s).length);
    };

    int total = 0;
    for (int s = thread; s < segments; s += threads) {
      total += divide_up(to(s) - from(s), Team::width);
    }
    total = team_reduce(team, total, Sum());
    std::int64_t next = team_take(team, cursor, total);
    if (thread == 0) {
      tasks[team.rank()] = {
          next,        job.map_offsets[piece.row],      c_begin + piece.first_slot, total,
          piece.slots, std::uint16_t(piece.first_slot), count > narrow_slots};
    }

    StagedStrips<Offset> staged(team, log2_of(Team::width));
    unsigned mapped = 0;
    for (int first = 0; first < segments; first += threads) {
      const int s = first + thread;
      const bool exists = s < segments;
      staged.stage(team, lesser(segments - first, threads),
                   exists ? job.operands.segment(a_begin + s, a_begin) : Segment<Offset>(),
                   exists ? from(s) : 0, exists ? to(s) : 0, mapped);
      for (int strip = thread; strip < staged.count(); strip += threads) {
        const int segment = staged.segment_of(strip);
        list.strips[next + strip] = staged.find(strip, segment);
        list.a_entries[next + strip] = a_begin + first + segment;
      }
      next += staged.count();
    }
  }
};

}  // namespace weft::detail::gpu
