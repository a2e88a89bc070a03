// Fills tiny and middle rows from the slot map, each with a group of lanes.
//
// A group owns its row's sums in scratch and takes the segments in order, in strips of one product
// a lane. No segment holds a slot twice, so plain adds are safe and the bits repeat.
#pragma once

#include <weft/spgemm/gpu/lane_groups.hpp>

namespace weft::detail::gpu {

/// A group loads the first strips of `depth` segments before it adds any.
template <class Job, int depth>
struct FillInGroups {
  using Scalar = typename Job::Scalar;
  using Offset = typename Job::offset_type;
  using Ordinal = typename Job::ordinal_type;
  using Row = GroupRow<Offset, Ordinal>;
  static constexpr bool roomy = sizeof(Scalar) > 8 || sizeof(Offset) > 4;
  static constexpr int resident_teams = (depth > 2 ? 4 : 6) - (roomy ? 1 : 0);

  struct alignas(16) Staged {
    ShortSegment<Offset> part;
    Scalar a;
  };

  /// One lane's product, between its loads and its add.
  struct Loaded {
    int slot;
    Ordinal column;
    Scalar b;
  };

  Job job;
  GroupLaunch<Ordinal> launch;
  GroupLayout layout;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    if (Row::first_task(team, launch) >= typename Row::Task(launch.row_count)) return;
    const Row own(team, job, launch);

    // Consecutive rows lie in scratch as they do in C, and the whole warp moves them as one.
    const Ordinal first_row = team.shuffle(own.row, 0);
    const Offset first_begin = team.shuffle(own.c_begin, 0);
    const Offset last_end = team.shuffle(own.c_end, Team::width - 1);
    const bool packed = !any_lane(team, !own.active || own.row - first_row != own.group);
    const int base = packed ? int(own.c_begin - first_begin) : own.group * launch.slots;
    const int moved_first = packed ? team.lane() : base + own.member;
    const int moved_end = packed ? int(last_end - first_begin) : base + own.count;
    const int moved_stride = packed ? Team::width : launch.lanes();

    const int scratch = team.warp() * layout.warp_bytes;
    auto* sums = scratch_at<Scalar>(team, scratch + layout.sums_offset);
    auto* columns = scratch_at<Ordinal>(team, scratch + layout.columns_offset);
    auto* staged = own.staging(scratch_at<Staged>(team, scratch), launch.lanes());
    job.clear(sums, moved_first, moved_end, moved_stride);

    const int capacity = launch.lanes() * staged_per_lane;
    const int most_segments = warp_reduce(team, own.segments, Greatest());
    own.with_map(team, [&](const auto* slots) {
      Adder<std::remove_cvref_t<decltype(*slots)>> adder{*this, own.member, slots, sums + base,
                                                         columns + base};
      for (int done = 0; done < most_segments; done += capacity) {
        stage(staged, own, done);
        team.sync();
        const int batch = lesser(most_segments - done, capacity);
        int next = 0;
        WEFT_KEEP_ROLLED
        for (; next + depth <= batch; next += depth) adder.template add<depth>(team, staged + next);
        WEFT_KEEP_ROLLED
        for (; next < batch; ++next) adder.template add<1>(team, staged + next);
      }
    });
    job.write(sums, columns, own.c_begin - base, moved_first, moved_end, moved_stride);
  }

  /// Stages the next segments, and empty ones after the row's last.
  KOKKOS_FORCEINLINE_FUNCTION void stage(Staged* staged, const Row& own, int done) const {
    Staged loaded[staged_per_lane] = {};
    WEFT_UNROLL
    for (int i = 0; i < staged_per_lane; ++i) {
      const int s = done + own.member + i * launch.lanes();
      if (s >= own.segments) continue;
      if constexpr (Job::writes_values) loaded[i].a = job.a_values[own.a_begin + s];
      const Segment<Offset> segment = job.operands.lone_segment(own.a_begin + s);
      loaded[i].part = {segment.length != 0 ? segment.begin : 0, int(segment.length)};
    }
    WEFT_UNROLL
    for (int i = 0; i < staged_per_lane; ++i) {
      store_whole(staged + own.member + i * launch.lanes(), loaded[i]);
    }
  }

  template <class Slot>
  struct Adder {
    const FillInGroups& kernel;
    int member;
    const Slot* slots;
    Scalar* sums;
    Ordinal* columns;
    unsigned mapped = 0;  // Before the next segment.

    KOKKOS_FORCEINLINE_FUNCTION Loaded load(const Staged& segment, unsigned map_index,
                                            unsigned i) const {
      Loaded loaded{slots[map_index + i], 0, {}};
      if constexpr (Job::writes_values) loaded.b = kernel.job.b_values[segment.part.begin() + i];
      if constexpr (Job::writes_columns) {
        loaded.column = kernel.job.operands.b.entries[segment.part.begin() + i];
      }
      return loaded;
    }

    KOKKOS_FORCEINLINE_FUNCTION void apply(const Staged& segment, const Loaded& loaded) const {
      if constexpr (Job::writes_values) sums[loaded.slot] += rounded_product(segment.a, loaded.b);
      if constexpr (Job::writes_columns) columns[loaded.slot] = loaded.column;
    }

    template <int count, class Team>
    KOKKOS_FORCEINLINE_FUNCTION void add(const Team& team, const Staged* staged) {
      Staged segments[count];
      Loaded loaded[count];
      unsigned map_index = mapped;
      WEFT_UNROLL
      for (int d = 0; d < count; ++d) {
        // Lanes past the end of a segment read its start, which is cheaper than a branch.
        segments[d] = load_whole(staged + d);
        loaded[d] = load(segments[d], map_index, member < segments[d].part.length() ? member : 0);
        map_index += segments[d].part.length();
      }
      const int lanes = kernel.launch.lanes();
      WEFT_UNROLL
      for (int d = 0; d < count; ++d) {
        if (member < segments[d].part.length()) apply(segments[d], loaded[d]);
        WEFT_KEEP_ROLLED
        for (int i = member + lanes; i < segments[d].part.length(); i += lanes) {
          apply(segments[d], load(segments[d], mapped, i));
        }
        mapped += segments[d].part.length();
        team.sync();
      }
    }
  };
};

template <class Space, class Job>
void fill_in_groups(const Space& exec, const Job& job,
                    const GroupLaunch<typename Job::ordinal_type>& launch) {
  constexpr const char* label = "weft::spgemm::fill_groups";
  if (launch.deep) {
    launch_groups<FillInGroups<Job, 4>>(exec, label, job, launch);
  } else {
    launch_groups<FillInGroups<Job, 2>>(exec, label, job, launch);
  }
}

}  // namespace weft::detail::gpu
