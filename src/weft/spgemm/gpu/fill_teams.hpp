// Fills large rows, or pieces of them, from the slot map, each with a team.
//
// Each warp loads a few strips at once, which is the slow part, and the warps then take turns to
// add theirs to the sums in scratch. So the products of a slot are added in the order of their
// segments, without atomics. A warp loads its next strips while the others have their turns.
#pragma once

#include <weft/spgemm/gpu/team_tasks.hpp>

namespace weft::detail::gpu {

struct TeamLaunch {
  std::int64_t first_task = 0;
  std::int64_t task_count = 0;
  int warps = 1;
  int slots = 0;
};

/// Scratch that a team needs besides its slots: a strip and its entry of A for each thread.
template <class Offset>
KOKKOS_INLINE_FUNCTION constexpr int strip_table_bytes(int threads, int scalar_bytes) {
  return threads * round_up(int(sizeof(Strip<Offset>)) + scalar_bytes, 16);
}

/// A team's slots, in the scratch after its warps' tables.
template <class Job>
struct PieceSums {
  using Scalar = typename Job::Scalar;
  using Ordinal = typename Job::ordinal_type;

  Scalar* values;
  Ordinal* columns;

  KOKKOS_FORCEINLINE_FUNCTION static int table_bytes(int threads) {
    return strip_table_bytes<typename Job::offset_type>(threads, sizeof(Scalar));
  }
  /// The columns that follow one-byte sums must still be aligned.
  KOKKOS_FORCEINLINE_FUNCTION static int padded(int slots) {
    return round_up(slots, Job::value_bytes % 2 == 0 ? 4 : 8);
  }
  KOKKOS_FORCEINLINE_FUNCTION static int scratch_bytes(int threads, int slots) {
    return table_bytes(threads) + padded(slots) * Job::slot_bytes;
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION PieceSums(const Team& team, int slots)
      : values(scratch_at<Scalar>(team, table_bytes(threads_of(team)))),
        columns(scratch_at<Ordinal>(
            team, table_bytes(threads_of(team)) + padded(slots) * Job::value_bytes)) {}

  KOKKOS_FORCEINLINE_FUNCTION void add(unsigned slot, [[maybe_unused]] const Scalar& value,
                                       [[maybe_unused]] Ordinal column) const {
    if constexpr (Job::writes_values) values[slot] += value;
    if constexpr (Job::writes_columns) columns[slot] = column;
  }
};

/// Counts a team's turns, each of which starts with a barrier. The one before turn 0 also covers
/// the clearing of the sums, and the one after the last their writing.
template <class Team>
class Turns {
 public:
  KOKKOS_FORCEINLINE_FUNCTION explicit Turns(const Team& team) : team_(team) {}

  KOKKOS_FORCEINLINE_FUNCTION void wait_for(int turn) {
    WEFT_KEEP_ROLLED
    for (; turn_ < turn; ++turn_) team_.hand_over();
  }

 private:
  const Team& team_;
  int turn_ = -1;
};

template <class Job>
struct FillInTeams {
  using Scalar = typename Job::Scalar;
  using Offset = typename Job::offset_type;
  using Ordinal = typename Job::ordinal_type;
  static constexpr int resident_teams = Job::slot_bytes > 12 ? 2 : Job::slot_bytes > 8 ? 3 : 4;

  struct alignas(16) ScaledStrip {
    Strip<Offset> strip;
    Scalar a;
  };

  /// One lane's products in its warp's next turn.
  template <int depth>
  struct Turn {
    unsigned present;  // A bit for each.
    unsigned slot[depth];
    Ordinal column[depth];
    Scalar value[depth];
  };

  Job job;
  const TeamTask<Offset>* tasks;
  StripList<Offset> list;
  int slots;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const TeamTask<Offset> task = tasks[team.rank()];
    const PieceSums<Job> sums(team, slots);
    with_slots(job.map + task.map_offset, task.wide,
               [&](const auto* map) { add(team, task, map, sums); });
    job.write(sums.values, sums.columns, task.c_begin, thread_of(team), task.slots,
              threads_of(team));
  }

  template <class Team, class Slot>
  KOKKOS_FORCEINLINE_FUNCTION void add(const Team& team, const TeamTask<Offset>& task,
                                       const Slot* map, const PieceSums<Job>& sums) const {
    constexpr int depth = lesser(tuning::team_depth, Team::width);
    const int threads = threads_of(team);
    const int lane = team.lane();
    const int turn_count = divide_up(task.strips, depth);

    // Each lane fetches one strip for its warp's table, a table ahead; and its entry of A, two.
    int strip = (lane / depth * team.warps() + team.warp()) * depth + lane % depth;
    const auto entry_of = [&](int index) {
      return index < task.strips ? list.a_entries[task.first_strip + index] : 0;
    };
    ScaledStrip fetched{};
    Offset a_entry = entry_of(strip);
    const auto fetch = [&] {
      fetched.strip = strip < task.strips ? list.strips[task.first_strip + strip] : Strip<Offset>();
      strip += threads;
      if constexpr (Job::writes_values) {
        fetched.a = job.a_values[a_entry];
        a_entry = entry_of(strip);
      }
    };
    fetch();
    job.clear(sums.values, thread_of(team), task.slots, threads);

    auto* table = scratch_at<ScaledStrip>(team, 0) + team.warp() * Team::width;
    Turns<Team> turns(team);
    int used = Team::width;
    WEFT_KEEP_ROLLED
    for (int own_turn = team.warp(); own_turn < turn_count;
         own_turn += team.warps(), used += depth) {
      if (used == Team::width) {
        store_whole(table + lane, fetched);
        team.sync();
        fetch();
        used = 0;
      }
      Turn<depth> loaded = load<depth>(team, table + used, map);
      // The loads have until the turn before this warp's, in which it gets all else ready.
      turns.wait_for(own_turn - 1);
      prepare(loaded, table + used, task.first_slot);
      turns.wait_for(own_turn);
      apply(team, loaded, sums);
      turns.wait_for(own_turn + 1);
    }
    turns.wait_for(turn_count);
  }

  template <int depth, class Team, class Slot>
  KOKKOS_FORCEINLINE_FUNCTION Turn<depth> load(const Team& team, const ScaledStrip* own,
                                               const Slot* map) const {
    Turn<depth> turn{};
    WEFT_UNROLL
    for (int p = 0; p < depth; ++p) {
      // Lanes past the end of a strip read its start, which is cheaper than a branch.
      const Strip<Offset> strip = own[p].strip;
      const bool present = unsigned(team.lane()) < strip.length();
      const unsigned i = present ? team.lane() : 0;
      if (present) turn.present |= 1U << p;
      turn.slot[p] = map[strip.map_index() + i];
      if constexpr (Job::writes_values) turn.value[p] = job.b_values[strip.begin + i];
      if constexpr (Job::writes_columns) turn.column[p] = job.operands.b.entries[strip.begin + i];
    }
    return turn;
  }

  template <int depth>
  KOKKOS_FORCEINLINE_FUNCTION static void prepare(Turn<depth>& turn, const ScaledStrip* own,
                                                  unsigned first_slot) {
    WEFT_UNROLL
    for (int p = 0; p < depth; ++p) {
      turn.slot[p] = (turn.slot[p] - first_slot) & 0xFFFF;
      if constexpr (Job::writes_values) turn.value[p] = rounded_product(own[p].a, turn.value[p]);
    }
  }

  template <class Team, int depth>
  KOKKOS_FORCEINLINE_FUNCTION static void apply(const Team& team, const Turn<depth>& turn,
                                                const PieceSums<Job>& sums) {
    WEFT_UNROLL
    for (int p = 0; p < depth; ++p) {
      if ((turn.present >> p & 1) != 0) sums.add(turn.slot[p], turn.value[p], turn.column[p]);
      team.sync();
    }
  }
};

template <class Space, class Job, class Offset>
void fill_in_teams(const Space& exec, const Job& job, const TeamLaunch& launch,
                   const TeamTask<Offset>* tasks, const StripList<Offset>& list) {
  const int bytes = PieceSums<Job>::scratch_bytes(launch.warps * Team<Space>::width, launch.slots);
  Team<Space>::launch(exec, "weft::spgemm::fill_teams", {launch.task_count, launch.warps, bytes},
                      FillInTeams<Job>{job, tasks + launch.first_task, list, launch.slots});
}

}  // namespace weft::detail::gpu
