// Dot products on a pattern, with a warp for each task.
//
// The warp lists in scratch where each entry's row of U and column of V start. Where V's columns
// are contiguous, a group of lanes then reads a few entries' together, and exchanges sums until
// each is whole in some lane. Otherwise each lane has an entry to itself.
#pragma once

#include <weft/apply/gpu/pack.hpp>
#include <weft/apply/gpu/tasks.hpp>

namespace weft::detail::applying {

/// A lane loads `count` neighbouring elements of U and of V at once.
template <class Scalar, class Offset, class Ordinal, int count>
struct SampleRows {
  static constexpr int resident_teams = sizeof(Scalar) > 8 ? 3 : 4;
  static constexpr int items = tuning::sampled_items;

  struct alignas(16) Starts {
    const Scalar* u;
    const Scalar* v;
  };

  Rows<Offset, Ordinal> c;
  SampledUpdate<Scalar> job;
  Tasks tasks;
  int* fault;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    if (global_warp(team) >= tasks.count) return;
    const Task task = load_whole(tasks.list + global_warp(team));
    bool faulty = global_warp(team) == 0 && !c.has_sound_ends();
    for (int r = team.lane(); r < task.rows; r += Team::width) c.span(task.first_row + r, faulty);
    if (!any_lane(team, faulty)) sample(team, task, faulty);
    if (faulty) *fault = 1;
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void sample(const Team& team, const Task& task, bool& faulty) const {
    const Offset* offsets = c.pattern.row_map + task.first_row;
    std::int64_t begin = offsets[0];
    std::int64_t end = offsets[task.rows];
    task.narrow_to_part(begin, end);
    auto* staged = scratch_at<Starts>(team, 0) + team.warp() * items * Team::width;
    WEFT_KEEP_ROLLED
    for (; begin < end; begin += items * Team::width) {
      const auto size = int(lesser(end - begin, items * Team::width));
      const auto entry = [&](int item) {
        return Offset(begin) + lesser(item * Team::width + team.lane(), size - 1);
      };
      Ordinal columns[items];
      int rows[items] = {};
      WEFT_UNROLL
      for (int item = 0; item < items; ++item)
        columns[item] = c.checked(c.pattern.entries[entry(item)], faulty);
      WEFT_KEEP_ROLLED
      for (int left = task.rows; left > 1; left -= left / 2) {
        WEFT_UNROLL
        for (int item = 0; item < items; ++item) {
          if (offsets[rows[item] + left / 2] <= entry(item)) rows[item] += left / 2;
        }
      }
      team.sync();
      WEFT_UNROLL
      for (int item = 0; item < items; ++item) {
        store_whole(staged + item * Team::width + team.lane(),
                    {&job.u(task.first_row + rows[item], 0), &job.v(0, columns[item])});
      }
      team.sync();
      if (job.v.by_columns()) {
        shared_dots(team, staged, size, job.values + begin);
      } else {
        own_dots(team, staged, size, job.values + begin);
      }
    }
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void own_dots(const Team& team, const Starts* staged, int size,
                                            Scalar* values) const {
    for (int e = team.lane(); e < size; e += Team::width) {
      const Starts starts = load_whole(staged + e);
      Scalar sum{};
      for (std::int64_t i = 0; i < job.u.num_cols; ++i)
        sum += starts.u[i * job.u.col_stride] * starts.v[i * job.v.row_stride];
      update(values[e], job.alpha, sum, job.beta);
    }
  }

  /// Places of `staged` past `size` repeat the last entry.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void shared_dots(const Team& team, const Starts* staged, int size,
                                               Scalar* values) const {
    using Elements = Pack<Scalar, count>;
    constexpr int lanes = lesser(tuning::dot_lanes, Team::width);
    constexpr int depth = lesser(tuning::dot_depth, lanes);
    constexpr int groups = Team::width / lanes;
    const int member = team.lane() % lanes;
    WEFT_KEEP_ROLLED
    for (int first = team.lane() / lanes * depth; first - team.lane() / lanes * depth < size;
         first += groups * depth) {
      Starts starts[depth];
      WEFT_UNROLL
      for (int d = 0; d < depth; ++d) starts[d] = load_whole(staged + first + d);
      Scalar sums[depth] = {};
      WEFT_KEEP_ROLLED
      for (std::int64_t i = member * count; i < job.u.num_cols; i += lanes * count) {
        // Entries of one row load it once.
        const auto starts_row = [&](int d) { return d == 0 || starts[d].u != starts[d - 1].u; };
        Elements left[depth] = {};
        Elements right[depth];
        WEFT_UNROLL
        for (int d = 0; d < depth; ++d) {
          if (starts_row(d))
            left[d] = Elements::load(starts[d].u + (count > 1 ? i : i * job.u.col_stride));
          right[d] = Elements::load(starts[d].v + (count > 1 ? i : i * job.v.row_stride));
        }
        WEFT_UNROLL
        for (int d = 0; d < depth; ++d) {
          if (starts_row(d)) left[0] = left[d];
          WEFT_UNROLL
          for (int h = 0; h < count; ++h) sums[d] += left[0].of[h] * right[d].of[h];
        }
      }
      // Each step halves the entries that a lane answers for.
      WEFT_UNROLL
      for (int half = depth / 2; half > 0; half /= 2) {
        const bool upper = (member & half) != 0;
        WEFT_UNROLL
        for (int d = 0; d < half; ++d) {
          const Scalar given = team.shuffle(upper ? sums[d] : sums[d + half], team.lane() ^ half);
          sums[d] = (upper ? sums[d + half] : sums[d]) + given;
        }
      }
      WEFT_UNROLL
      for (int step = depth; step < lanes; step *= 2)
        sums[0] += team.shuffle(sums[0], team.lane() ^ step);
      const int e = first + member;
      if (member < depth && e < size) update(values[e], job.alpha, sums[0], job.beta);
    }
  }
};

template <class Space, class Scalar, class Offset, class Ordinal>
void sample_on_gpu(const Space& exec, const Rows<Offset, Ordinal>& c, const Tasks& tasks,
                   const SampledUpdate<Scalar>& job, int* fault) {
  const auto launch = [&]<int count>(std::integral_constant<int, count>) {
    using Kernel = SampleRows<Scalar, Offset, Ordinal, count>;
    constexpr int bytes = Kernel::items * Team<Space>::width * int(sizeof(typename Kernel::Starts));
    Team<Space>::launch(exec, "weft::apply::sample",
                        warp_shape(exec, tasks.count, tuning::team_warps, bytes),
                        Kernel{c, job, tasks, fault});
  };
  if (job.v.by_columns() && has_packed_rows(job.u) && has_packed_rows(flipped(job.v)))
    return launch(std::integral_constant<int, pack_size<Scalar>>());
  launch(std::integral_constant<int, 1>());
}

}  // namespace weft::detail::applying
