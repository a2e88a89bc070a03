// Fills the columns and values of pieces whose parts are short, each with a team.
//
// A warp takes a segment a lane, and packs their parts into full strips. The warps all load at
// once, and then take turns to add. Products that meet in a slot of one strip are added in
// successive rounds, so each slot gets its products in the order of their segments.
#pragma once

#include <weft/spgemm/gpu/fill_teams.hpp>
#include <weft/spgemm/gpu/packed_pieces.hpp>

namespace weft::detail::gpu {

/// Scratch that a team needs besides its tables and its slots.
constexpr int rival_bytes(int warps) {
  return warps * tuning::rival_words * int(sizeof(std::uint32_t));
}

template <class Job>
struct FillPacked {
  using Scalar = typename Job::Scalar;
  using Offset = typename Job::offset_type;
  using Ordinal = typename Job::ordinal_type;
  using Unsigned = std::make_unsigned_t<Offset>;
  static constexpr int resident_teams = Job::slot_bytes > 12 ? 2 : 3;
  static constexpr int depth = tuning::packed_depth;

  /// Product q of a turn, if it lies in this part, is at b_origin + q and at map_origin + q.
  struct alignas(16) Part {
    Unsigned b_origin;
    int map_origin;
    Scalar a;
  };
  static_assert(sizeof(Part) <= strip_table_bytes<Offset>(1, sizeof(Scalar)));

  /// A lane's segment, as it comes from memory.
  struct Fetched {
    MappedSegment<Offset> segment;
    int from, to;
    Scalar a;
  };

  /// A warp's way through the products of a turn.
  struct Walk {
    int start;  // Of this lane's part, or -1 if that is empty.
    int total;
    int done = 0;
    int parts_begun = 0;
  };

  /// One lane's products in its warp's next strips.
  struct Strips {
    int part[depth];
    int slot[depth];
    int round[depth];  // Negative without a product.
    int last_round[depth];
    Ordinal column[depth];
    Scalar value[depth];
  };

  Job job;
  PackedPieces<Offset, Ordinal> packed;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const Piece<Ordinal> piece = packed.pieces[team.rank()];
    const Offset c_begin = job.c_row_map[piece.row];
    const int count = int(job.c_row_map[piece.row + 1] - c_begin);
    const PieceSums<Job> sums(team, packed.slots);
    job.clear(sums.values, thread_of(team), piece.slots, threads_of(team));
    with_slots(job.map + job.map_offsets[piece.row], count > narrow_slots, [&](const auto* map) {
      add(team, piece, piece.first_slot + piece.slots == count, map, sums);
    });
    job.write(sums.values, sums.columns, c_begin + piece.first_slot, thread_of(team), piece.slots,
              threads_of(team));
  }

  template <class Team, class Slot>
  KOKKOS_FORCEINLINE_FUNCTION void add(const Team& team, const Piece<Ordinal>& piece, bool is_last,
                                       const Slot* map, const PieceSums<Job>& sums) const {
    const Offset a_begin = job.operands.a.row_map[piece.row];
    const int segments = int(job.operands.a.row_map[piece.row + 1] - a_begin);
    const int turn_count = divide_up(segments, packed.segments_per_turn);
    const auto fetch = [&](int turn) {
      Fetched own{};
      const int s = turn * packed.segments_per_turn + team.lane();
      if (s >= segments || team.lane() >= packed.segments_per_turn) return own;
      own.segment = packed.segments[piece.segments + s];
      own.from =
          piece.first_slot == 0 ? own.segment.map_begin : packed.cuts[piece.cuts - segments + s];
      own.to = is_last ? own.segment.map_end : packed.cuts[piece.cuts + s];
      own.a = job.a_values[a_begin + s];
      return own;
    };

    auto* parts = scratch_at<Part>(team, 0) + team.warp() * Team::width;
    auto* seen = scratch_at<std::uint32_t>(
                     team, PieceSums<Job>::scratch_bytes(threads_of(team), packed.slots)) +
                 team.warp() * tuning::rival_words;
    Turns<Team> turns(team);
    Fetched fetched = fetch(team.warp());
    WEFT_KEEP_ROLLED
    for (int turn = team.warp(); turn < turn_count; turn += team.warps()) {
      Walk walk = stage(team, fetched, parts);
      fetched = fetch(turn + team.warps());
      // Parts that are longer than usual take further passes, within the turn.
      WEFT_KEEP_ROLLED
      do {
        Strips strips{};
        const int products = walk.total - walk.done;
        if (products > 0) {
          load(team, walk, parts, map, strips);
          prepare(team, strips, products, parts, int(piece.first_slot), seen);
        }

        turns.wait_for(turn);
        if (products > 0) apply(team, strips, sums);
      } while (walk.done < walk.total);
      turns.wait_for(lesser(turn - team.warp() + team.warps(), turn_count));
    }
    turns.wait_for(turn_count);
  }

  /// Lists the warp's parts that have products.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static Walk stage(const Team& team, const Fetched& own, Part* parts) {
    const bool exists = own.to > own.from;
    const Prefix<int> prefix = warp_scan(team, own.to - own.from);
    const int place = count_bits(team.ballot(exists) & lanes_before(team));
    const int map_origin = own.from - prefix.before;
    if (exists) {
      store_whole(parts + place,
                  {Unsigned(own.segment.b_begin) + Unsigned(map_origin - own.segment.map_begin),
                   map_origin, own.a});
    }
    team.sync();
    return {exists ? prefix.before : -1, prefix.total};
  }

  template <class Team, class Slot>
  KOKKOS_FORCEINLINE_FUNCTION void load(const Team& team, Walk& walk, const Part* parts,
                                        const Slot* map, Strips& strips) const {
    WEFT_UNROLL
    for (int p = 0; p < depth; ++p) {
      // A bit for each lane at which a part starts. They differ, so their sum is their union.
      const auto lane = unsigned(walk.start - walk.done);
      const auto starts =
          unsigned(warp_reduce(team, lane < Team::width ? int(1U << lane) : 0, Sum()));
      strips.part[p] = walk.parts_begun + count_bits(starts & lanes_through(team)) - 1;
      // Lanes past the end read the last product, which is cheaper than a branch.
      const int q = lesser(walk.done + team.lane(), walk.total - 1);
      const Part& part = parts[strips.part[p]];
      strips.slot[p] = map[part.map_origin + q];
      strips.value[p] = job.b_values[part.b_origin + q];
      strips.column[p] = job.operands.b.entries[part.b_origin + q];
      walk.parts_begun += count_bits(starts);
      walk.done += Team::width;
    }
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void prepare(const Team& team, Strips& strips, int products,
                                                  const Part* parts, int first_slot,
                                                  std::uint32_t* seen) {
    // A lane is a suspect if another has marked its slot's bit first.
    unsigned suspects = 0;
    WEFT_UNROLL
    for (int p = 0; p < depth; ++p) {
      strips.slot[p] = (strips.slot[p] - first_slot) & 0xFFFF;
      strips.round[p] = p * Team::width + team.lane() < products ? 0 : -1;
      WEFT_UNROLL
      for (int word = 0; word < tuning::rival_words; word += Team::width)
        seen[word + team.lane()] = 0;
      team.sync();
      const auto slot = unsigned(strips.slot[p]);
      if (strips.round[p] == 0) {
        suspects |=
            (team.scratch_or(seen + slot / 32 % tuning::rival_words, 1U << slot % 32) >> slot % 32 &
             1)
            << p;
      }
      team.sync();
    }
    WEFT_UNROLL
    for (int p = 0; p < depth; ++p) {
      for (auto left = team.ballot((suspects >> p & 1) != 0); left != 0;) {
        const int slot = team.shuffle(strips.slot[p], highest_bit(left));
        const bool meets = strips.round[p] >= 0 && strips.slot[p] == slot;
        const auto rivals = team.ballot(meets);
        if (meets) strips.round[p] = count_bits(rivals & lanes_before(team));
        strips.last_round[p] = greater(strips.last_round[p], count_bits(rivals) - 1);
        left &= ~rivals;
      }
      strips.value[p] = rounded_product(parts[strips.part[p]].a, strips.value[p]);
    }
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void apply(const Team& team, const Strips& strips,
                                                const PieceSums<Job>& sums) {
    WEFT_UNROLL
    for (int p = 0; p < depth; ++p) {
      if (strips.round[p] == 0) sums.add(strips.slot[p], strips.value[p], strips.column[p]);
      team.sync();
      WEFT_KEEP_ROLLED
      for (int round = 1; round <= strips.last_round[p]; ++round) {
        if (strips.round[p] == round) sums.add(strips.slot[p], strips.value[p], strips.column[p]);
        team.sync();
      }
    }
  }
};

template <class Space, class Job, class Offset, class Ordinal>
void fill_packed(const Space& exec, const Job& job, const PackedPieces<Offset, Ordinal>& packed) {
  const int warps = std::min(Team<Space>::max_warps, tuning::team_warps);
  Team<Space>::launch(exec, "weft::spgemm::fill_packed",
                      {packed.count, warps,
                       PieceSums<Job>::scratch_bytes(warps * Team<Space>::width, packed.slots) +
                           rival_bytes(warps)},
                      FillPacked<Job>{job, packed});
}

}  // namespace weft::detail::gpu
