// Maps middle rows with all their columns in registers. A row's crew is one warp or a whole team.
//
// The products are dealt to the lanes in map order, whatever the segments' lengths. Each level of
// the rank tree then replaces a key's high bits by their rank, until the key is the slot.
#pragma once

#include <weft/spgemm/gpu/operands.hpp>
#include <weft/spgemm/gpu/rank_tree.hpp>

namespace weft::detail::gpu {

/// The threads that share a row, behind the same few collectives.
template <class Team, bool whole_team>
struct Crew {
  const Team& team;

  KOKKOS_FORCEINLINE_FUNCTION int warp() const { return whole_team ? team.warp() : 0; }
  KOKKOS_FORCEINLINE_FUNCTION int thread() const { return warp() * Team::width + team.lane(); }
  KOKKOS_FORCEINLINE_FUNCTION int threads() const {
    return whole_team ? threads_of(team) : Team::width;
  }
  KOKKOS_FORCEINLINE_FUNCTION void sync() const { whole_team ? team.barrier() : team.sync(); }
  KOKKOS_FORCEINLINE_FUNCTION Prefix<int> scan(int value) const {
    return whole_team ? team_scan(team, value) : warp_scan(team, value);
  }
  template <class T, class Join>
  KOKKOS_FORCEINLINE_FUNCTION T reduce(T value, Join join) const {
    return whole_team ? team_reduce(team, value, join) : warp_reduce(team, value, join);
  }
};

/// A crew's scratch. A warp's origins borrow the nodes' memory; a team needs them to the end.
struct CrewLayout {
  int capacity;  ///< Nodes; no level of a row's tree has more.
  int nodes_offset, origins_offset, heads_offset;
  int bytes;
};

template <class Offset, class Ordinal, int keys_per_lane, bool whole_team>
struct MapByCrew {
  using Key = std::make_unsigned_t<Ordinal>;
  using Mask = std::uint32_t;
  static constexpr int key_words = keys_per_lane * int(sizeof(Key)) / 4;
  static constexpr int resident_teams = key_words <= 16 ? 6 : key_words <= 32 ? 4 : 2;

  MapJob<Offset, Ordinal> job;
  CrewLayout layout;

  /// A warp's stretch of a row's products, a step of one product a lane at a time. A bit in `heads`
  /// marks the first product of each segment that has any, so a popcount finds a product's segment.
  struct Stretch {
    const Offset* origins;
    const Mask* heads;
    int products;           // Of the whole row.
    int first_step, steps;  // Steps go in pairs, which halves the tests and overlaps their latency.

    template <class Visit>
    KOKKOS_FORCEINLINE_FUNCTION void each_step(Visit visit) const {
      WEFT_UNROLL
      for (int step = 0; step < keys_per_lane; step += 2) {
        if (step >= steps) break;
        visit(step);
        visit(step + 1);
      }
    }

    /// Calls visit(step, entry of B). Lanes past the end repeat the last product, which spares
    /// every later step a test.
    template <class Team, class Visit>
    KOKKOS_FORCEINLINE_FUNCTION void each_entry(const Team& team, Visit visit) const {
      int passed = 0;
      if constexpr (whole_team) {
        for (int step = team.lane(); step < first_step; step += Team::width) {
          passed += count_bits(heads[step]);
        }
        passed = warp_reduce(team, passed, Sum());
      }
      each_step([&](int step) {
        const Mask starts = heads[first_step + step];
        const int product = lesser((first_step + step) * Team::width + team.lane(), products - 1);
        visit(step, origins[passed + count_bits(starts & lanes_through(team)) - 1] + product);
        passed += count_bits(starts);
      });
    }
  };

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    static_assert(std::is_same_v<typename Team::Mask, Mask>, "scratch_or must take a whole mask");
    const std::int64_t task = whole_team ? team.rank() : global_warp(team);
    if (task >= job.row_count) return;
    const Crew<Team, whole_team> crew{team};
    const Ordinal row = job.rows[task];
    std::uint8_t* row_slots = job.map + job.map_offsets[row];
    const int scratch = whole_team ? 0 : team.warp() * layout.bytes;
    const Stretch stretch = deal(crew, row, scratch);

    Key keys[keys_per_lane] = {};
    const Ordinal* entries = job.operands.b.entries;
    stretch.each_entry(team, [&](int step, Offset entry) { keys[step] = Key(entries[entry]); });
    const int count = rank(crew, stretch, keys, scratch);

    stretch.each_step([&](int step) {
      const int product = (stretch.first_step + step) * Team::width + team.lane();
      if (product < stretch.products) {
        store_slot(row_slots, count > narrow_slots, product, unsigned(keys[step]));
      }
    });
    if (whole_team && count > most_group_slots) {
      stretch.each_entry(team, [&](int step, Offset entry) {
        if (keys[step] % landmark_spacing != 0) return;
        landmark(row_slots, Ordinal(keys[step])) = entries[entry] - job.operands.anchor(row);
      });
    }
    if (crew.thread() == 0) job.counts[row] = count;
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION Stretch deal(Crew<Team, whole_team> crew, Ordinal row,
                                           int scratch) const {
    constexpr int width = Team::width;
    const Offset a_begin = job.operands.a.row_map[row];
    const int segments = int(job.operands.a.row_map[row + 1] - a_begin);
    auto* origins = scratch_at<Offset>(crew.team, scratch + layout.origins_offset);
    auto* heads = scratch_at<Mask>(crew.team, scratch + layout.heads_offset);
    const int warps = crew.threads() / width;
    for (int step = crew.thread(); step < keys_per_lane * warps; step += crew.threads()) {
      heads[step] = 0;
    }
    crew.sync();

    int passed = 0;  // Products in the low half, and segments that have any in the high.
    for (int s = crew.thread(); s - crew.thread() < segments; s += crew.threads()) {
      const auto segment =
          s < segments ? job.operands.segment(a_begin + s, a_begin) : Segment<Offset>();
      const int mapped = int(segment.mapped());
      const Prefix<int> prefix = crew.scan(mapped != 0 ? 1 << 16 | mapped : 0);
      if (mapped != 0) {
        const unsigned start = (passed + prefix.before) & 0xFFFF;
        origins[(passed + prefix.before) >> 16] = segment.begin - Offset(start);
        crew.team.scratch_or(heads + start / width, Mask(1) << start % width);
      }
      passed += prefix.total;
    }
    crew.sync();

    const int products = passed & 0xFFFF;
    const int steps = divide_up(products, width);
    const int share =
        whole_team ? 2 * ((steps + 2 * warps - 1) >> (highest_bit(warps) + 1)) : steps;
    return {origins, heads, products, crew.warp() * share,
            lesser(share, steps - crew.warp() * share)};
  }

  /// Turns columns into slots, and returns how many slots there are.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION int rank(Crew<Team, whole_team> crew, const Stretch& stretch,
                                       Key* keys, int scratch) const {
    Ordinal least = largest<Ordinal>;
    Ordinal most = 0;
    stretch.each_step([&](int step) {
      least = lesser(least, Ordinal(keys[step]));
      most = greater(most, Ordinal(keys[step]));
    });
    least = crew.reduce(least, Least());
    const auto last_key = Key(crew.reduce(most, Greatest()) - least);
    WEFT_UNROLL
    for (int step = 0; step < keys_per_lane; ++step) keys[step] -= Key(least);

    const RankNodes nodes(scratch_at<std::uint32_t>(crew.team, scratch + layout.nodes_offset),
                          layout.capacity);
    int shift =
        top_shift(last_key, lesser(layout.capacity, stretch.products + tuning::spare_nodes));
    int count = int(last_key >> shift >> level_bits) + 1;
    const auto descend = [&](int level) {
      crew.sync();
      nodes.clear(0, count, crew.thread(), crew.threads());
      crew.sync();
      stretch.each_step([&](int step) { mark(crew.team, nodes, keys[step] >> level, level); });
      crew.sync();
      count = nodes.count_level(0, count, crew.thread(), crew.threads(),
                                [&](int bits) { return crew.scan(bits); });
      crew.sync();
      const Key low_bits = (Key(1) << level) - 1;
      stretch.each_step([&](int step) {
        const Key key = keys[step] >> level;
        keys[step] =
            Key(nodes.rank(unsigned(key >> level_bits), key)) << level | (keys[step] & low_bits);
      });
    };
    WEFT_KEEP_ROLLED
    for (; shift > 0; shift -= level_bits) descend(shift);
    descend(0);
    return count;
  }

  /// Atomics on one word queue up, so a warp skips bits that are set already. A team cannot read
  /// them while other warps write, and skips those that the next lane down sets.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void mark(const Team& team, const RankNodes& nodes, Key key,
                                               int shift) {
    std::uint32_t* bits = nodes.bits(unsigned(key >> level_bits));
    bool needed = true;
    if constexpr (whole_team) {
      if (shift > 0) needed = team.shuffle_up(int(key), 1) != int(key) || team.lane() == 0;
    } else {
      needed = (*bits & RankNodes::bit(key)) == 0;
      team.sync();
    }
    if (needed) team.scratch_or(bits, RankNodes::bit(key));
    team.sync();
  }
};

template <int keys_per_lane, class Space, class Offset, class Ordinal>
void map_by_warp(const Space& exec, const MapJob<Offset, Ordinal>& job, int most_products) {
  const int capacity = RankNodes::padded(std::max(most_products, tuning::spare_nodes));
  const int heads_offset = capacity * RankNodes::node_bytes;
  const CrewLayout layout{capacity, 0, 0, heads_offset,
                          round_up(heads_offset + keys_per_lane * 4, 16)};
  Team<Space>::launch(exec, "weft::spgemm::map_warp",
                      warp_shape(exec, job.row_count, tuning::group_warps, layout.bytes),
                      MapByCrew<Offset, Ordinal, keys_per_lane, false>{job, layout});
}

template <class Offset>
CrewLayout team_crew_layout(int warps, std::int64_t num_cols, int most_products) {
  const int nodes = int(std::min<std::int64_t>(most_products, (num_cols >> level_bits) + 1));
  const int heads_offset = collective_bytes + tuning::crew_segments * int(sizeof(Offset));
  const int nodes_offset = heads_offset + warps * most_keys_per_lane * 4;
  const int capacity = RankNodes::padded(nodes);
  return {capacity, nodes_offset, collective_bytes, heads_offset,
          nodes_offset + capacity * RankNodes::node_bytes};
}

/// The most products of a row that a team can map in registers.
template <class Offset, class Space>
int most_crew_products(const Space& exec, std::int64_t num_cols) {
  constexpr int warps = Team<Space>::max_warps;
  constexpr int most = warps * Team<Space>::width * most_keys_per_lane;
  const CrewLayout layout = team_crew_layout<Offset>(warps, num_cols, most);
  const int limit = Team<Space>::scratch_limit(exec);
  return layout.bytes <= limit ? most
                               : (limit - layout.nodes_offset) / RankNodes::node_bytes / 4 * 4;
}

template <class Space, class Offset, class Ordinal>
void map_by_crew(const Space& exec, const MapJob<Offset, Ordinal>& job, int warps,
                 int most_products) {
  const CrewLayout layout = team_crew_layout<Offset>(warps, job.operands.b.num_cols, most_products);
  Team<Space>::launch(exec, "weft::spgemm::map_crew", {job.row_count, warps, layout.bytes},
                      MapByCrew<Offset, Ordinal, most_keys_per_lane, true>{job, layout});
}

}  // namespace weft::detail::gpu
