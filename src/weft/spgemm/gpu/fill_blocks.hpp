// Fills middle rows from the slot map where the matrices are made of dense blocks.
//
// A group of lanes takes a *bundle* of neighbouring rows with equal columns, which share each load
// of B. It takes the segments in *runs* that follow one another, which share each update of a slot.
// Either may be a single row, so blocks of any and mixed sizes gain what they can.
#pragma once

#include <weft/spgemm/gpu/lane_groups.hpp>

namespace weft::detail::gpu {

template <class Job>
struct FillInBlocks {
  using Scalar = typename Job::Scalar;
  using Offset = typename Job::offset_type;
  using Ordinal = typename Job::ordinal_type;
  using Entry = std::make_unsigned_t<Offset>;
  using Row = GroupRow<Offset, Ordinal>;
  static constexpr int resident_teams = sizeof(Scalar) > 8 ? 2 : 3;
  static constexpr int strips = tuning::block_strips;
  static constexpr int side = tuning::block_side;

  struct alignas(16) Staged {
    ShortSegment<Offset> part;  // Its length is negative if it follows the one before it.
    Scalar a[side];
  };

  struct Run {
    Entry begin;
    unsigned map_index;
    int length;
    int segments;
    Scalar a[side][side];  // By segment, then by row of the bundle.
  };

  /// Where a bundle is summed: its rows one after another, as in C, and their common columns.
  struct Bundle {
    int rows;
    int count;
    Scalar* sums;
    Ordinal* columns;
  };

  Job job;
  GroupLaunch<Ordinal> launch;
  GroupLayout layout;
  const std::uint8_t* bundle_rows;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    if (Row::first_task(team, launch) >= typename Row::Task(launch.row_count)) return;
    const Row own(team, job, launch);
    const int scratch = team.warp() * layout.warp_bytes;
    const Bundle bundle{
        bundle_rows[own.row], own.count,
        scratch_at<Scalar>(team, scratch + layout.sums_offset) + own.group * launch.slots,
        scratch_at<Ordinal>(team, scratch + layout.columns_offset) + own.group * launch.columns};
    auto* staged = own.staging(scratch_at<Staged>(team, scratch), launch.lanes());
    job.clear(bundle.sums, own.member, bundle.rows * own.count, launch.lanes());

    // Whole runs fit a batch when their segments come in threes.
    const int capacity = greater(launch.lanes() * staged_per_lane / side * side, staged_per_lane);
    const int most_segments = warp_reduce(team, own.segments, Greatest());
    own.with_map(team, [&](const auto* slots) {
      unsigned mapped = 0;
      for (int done = 0; done < most_segments; done += capacity) {
        const int batch = lesser(own.segments - done, capacity);
        stage(staged, own, bundle.rows, done, batch);
        team.sync();
        for (int next = 0; any_lane(team, next < batch);) {
          if (next < batch) add(take(staged, next, batch, mapped), own.member, slots, bundle);
          team.sync();
        }
      }
    });
    for (int r = 0; r < bundle.rows; ++r) {
      job.write(bundle.sums + r * own.count, bundle.columns, own.c_begin + r * own.count,
                own.member, own.count, launch.lanes());
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void stage(Staged* staged, const Row& own, int rows, int done,
                                         int batch) const {
    Staged loaded[staged_per_lane] = {};
    WEFT_UNROLL
    for (int i = 0; i < staged_per_lane; ++i) {
      const int s = own.member + i * launch.lanes();
      if (s >= batch) continue;
      const Offset k = own.a_begin + done + s;
      WEFT_UNROLL
      for (int r = 0; r < side; ++r) {
        if (Job::writes_values && r < rows) loaded[i].a[r] = job.a_values[k + r * own.segments];
      }
      const Segment<Offset> segment = job.operands.segment(k, own.a_begin);
      loaded[i].part = {segment.begin, int(segment.follows ? -segment.length : segment.length)};
    }
    WEFT_UNROLL
    for (int i = 0; i < staged_per_lane; ++i) {
      store_whole(staged + own.member + i * launch.lanes(), loaded[i]);
    }
  }

  /// Takes the run that starts at `next`, and moves `next` and `mapped` past it.
  KOKKOS_FORCEINLINE_FUNCTION Run take(const Staged* staged, int& next, int batch,
                                       unsigned& mapped) const {
    Run run;
    WEFT_UNROLL
    for (int s = 0; s < side; ++s) {
      const Staged segment = load_whole(staged + lesser(next + s, batch - 1));
      WEFT_UNROLL
      for (int r = 0; r < side; ++r) run.a[s][r] = segment.a[r];
      if (s == 0) {
        run.begin = segment.part.begin();
        run.map_index = mapped + lesser(segment.part.length(), 0);
        run.length = greater(segment.part.length(), -segment.part.length());
        run.segments = 1;
      } else if (run.segments == s && next + s < batch && segment.part.length() < 0) {
        ++run.segments;
      }
    }
    next += run.segments;
    mapped = run.map_index + run.length;
    return run;
  }

  template <class Slot>
  KOKKOS_FORCEINLINE_FUNCTION void add(const Run& run, int member, const Slot* slots,
                                       const Bundle& bundle) const {
    WEFT_KEEP_ROLLED
    for (int first = member; first < run.length; first += strips * launch.lanes()) {
      int slot[strips] = {};
      Ordinal column[strips] = {};
      Scalar b[strips][side] = {};
      WEFT_UNROLL
      for (int t = 0; t < strips; ++t) {
        const int i = first + t * launch.lanes();
        if (i >= run.length) continue;
        slot[t] = slots[run.map_index + i];
        if constexpr (Job::writes_columns) column[t] = job.operands.b.entries[run.begin + i];
        WEFT_UNROLL
        for (int s = 0; s < side; ++s) {
          if (!Job::writes_values || s >= run.segments) continue;
          b[t][s] = job.b_values[run.begin + Entry(s * run.length + i)];
        }
      }
      WEFT_UNROLL
      for (int t = 0; t < strips; ++t) {
        if (first + t * launch.lanes() >= run.length) continue;
        if constexpr (Job::writes_columns) bundle.columns[slot[t]] = column[t];
        if constexpr (Job::writes_values) update(run, b[t], bundle.sums + slot[t], bundle);
      }
    }
  }

  /// Adds one column of a run to its slot in each row of the bundle.
  KOKKOS_FORCEINLINE_FUNCTION static void update(const Run& run, const Scalar* b, Scalar* first_sum,
                                                 const Bundle& bundle) {
    Scalar sums[side] = {};
    WEFT_UNROLL
    for (int r = 0; r < side; ++r) {
      if (r == 0 || r < bundle.rows) sums[r] = first_sum[r * bundle.count];
    }
    WEFT_UNROLL
    for (int s = 0; s < side; ++s) {
      if (s > 0 && s >= run.segments) continue;
      WEFT_UNROLL
      for (int r = 0; r < side; ++r) sums[r] += rounded_product(run.a[s][r], b[s]);
    }
    WEFT_UNROLL
    for (int r = 0; r < side; ++r) {
      if (r == 0 || r < bundle.rows) first_sum[r * bundle.count] = sums[r];
    }
  }
};

template <class Space, class Job>
void fill_in_blocks(const Space& exec, const Job& job,
                    const GroupLaunch<typename Job::ordinal_type>& launch,
                    const std::uint8_t* bundle_rows) {
  launch_groups<FillInBlocks<Job>>(exec, "weft::spgemm::fill_blocks", job, launch, bundle_rows);
}

}  // namespace weft::detail::gpu
