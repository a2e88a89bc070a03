// A sparse matrix times one or more dense columns, with a warp for each task.
//
// The warp loads its task's elements side by side into scratch, and then splits its lanes three
// ways: over dense columns, over rows, and where those are few over a row's elements. The parts of
// a long row leave their sums in memory, and the part that arrives last adds them in order. So one
// launch does it all, nothing waits, and the bits repeat.
#pragma once

#include <weft/apply/pack.hpp>
#include <weft/apply/plan.hpp>
#include <weft/core/collectives.hpp>

namespace weft::detail::applying {

/// The dense columns that a lane takes: the only one, which is contiguous; a pack; or a few that
/// are `lanes` apart.
enum class Reach { vector, packed, strided };

template <class Scalar, class Offset, class Ordinal, Reach reach>
struct MultiplyRows {
  static constexpr bool one_column = reach == Reach::vector;
  static constexpr int held = one_column               ? 1
                              : reach == Reach::packed ? pack_size<Scalar>
                                                       : tuning::strided_columns;
  static constexpr int items = one_column ? tuning::vector_items : tuning::panel_items;
  static constexpr int depth = reach == Reach::strided ? tuning::strided_depth : tuning::depth;
  static constexpr int resident_teams = sizeof(Scalar) > 8                  ? 3
                                        : one_column && sizeof(Offset) == 4 ? 5
                                                                            : 4;

  /// With one dense column, an element is multiplied before it is staged.
  struct alignas(16) Factor {
    std::int64_t x_offset;
    Scalar value;
  };
  using Staged = std::conditional_t<one_column, Scalar, Factor>;
  using Sums = Pack<Scalar, held>;

  Rows<Scalar, Offset, Ordinal, true> a;
  DenseUpdate<Scalar> job;
  const Task* tasks;
  std::int64_t task_count;
  /// 2^this lanes take different dense columns.
  int lane_bits;
  Scalar* partial_sums;  // A row of them for each task.
  int* arrivals;
  int* fault;

  KOKKOS_FORCEINLINE_FUNCTION int column_bits() const { return one_column ? 0 : lane_bits; }

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const std::int64_t t = global_warp(team);
    if (t >= task_count) return;
    const Task task = load_whole(tasks + t);
    auto* staged = scratch_at<Staged>(team, 0) + team.warp() * items * Team::width;
    bool faulty = t == 0 && !a.has_sound_ends();
    // Each round takes the rows that fit scratch together, or else one row, or its part.
    WEFT_KEEP_ROLLED
    for (int done = 0; done < task.rows;) {
      const std::int64_t row = task.first_row + done;
      int rows = task.rows - done;
      std::int64_t begin = a.position(row);
      std::int64_t end = a.position(row + rows);
      WEFT_KEEP_ROLLED
      for (; rows > 1 && end - begin > items * Team::width; end = a.position(row + rows))
        rows -= divide_up(rows, 4);
      if (begin < 0 || end < begin || end > a.elements()) {
        faulty = true;
        break;
      }
      if (rows > 1) {
        stage(team, task, row, rows, begin, int(end - begin), staged, faulty);
        sum_rows(team, row, rows, begin, int(end - begin), staged, faulty);
      } else {
        task.narrow_to_part(begin, end);
        sum_long_row(team, task, row, begin, end, staged, faulty);
      }
      done += rows;
    }
    if (task.parts != 0) join_parts(team, task);
    if (faulty) *fault = 1;
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void stage(const Team& team, const Task& task, std::int64_t row,
                                         int rows, std::int64_t begin, int count, Staged* staged,
                                         bool& faulty) const {
    const auto staged_form = [&](auto element) -> Staged {
      const std::int64_t x_offset = element.column * (one_column ? 1 : job.x.row_stride);
      if constexpr (one_column) {
        return element.value * job.x.data[x_offset];
      } else {
        return {x_offset, element.value};
      }
    };
    team.sync();
    if (a.is_blocked()) {
      WEFT_KEEP_ROLLED
      for (int i = team.lane(); i < count; i += Team::width)
        staged[i] = staged_form(a.element_at(row, rows, begin + i, faulty));
    } else if (count > 0) {
      // Places past the end read the last again, which is cheaper than a branch.
      const auto plain = a.unblocked();
      typename decltype(plain)::Element elements[items];
      WEFT_UNROLL
      for (int item = 0; item < items; ++item) {
        const Offset k = Offset(begin) + lesser(item * Team::width + team.lane(), count - 1);
        elements[item] = {plain.column(task, k, faulty), plain.value(k, 0, 0)};
      }
      Staged loaded[items];
      WEFT_UNROLL
      for (int item = 0; item < items; ++item) loaded[item] = staged_form(elements[item]);
      WEFT_UNROLL
      for (int item = 0; item < items; ++item)
        staged[item * Team::width + team.lane()] = loaded[item];
    }
    team.sync();
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void sum_rows(const Team& team, std::int64_t row, int rows,
                                            std::int64_t begin, int count, const Staged* staged,
                                            bool& faulty) const {
    const int warp_bits = log2_of(Team::width) - column_bits();
    WEFT_KEEP_ROLLED
    for (int done = 0; done < rows;) {
      const int left = rows - done;
      const int group_bits = lesser(left == 1 ? 0 : highest_bit(unsigned(left - 1)) + 1, warp_bits);
      const int bits = warp_bits - group_bits;
      const int r = done + (team.lane() >> (column_bits() + bits));
      const std::int64_t from = r < rows ? a.position(row + r) - begin : 0;
      const std::int64_t to = r < rows ? a.position(row + r + 1) - begin : 0;
      const bool sound = 0 <= from && from <= to && to <= count;
      faulty |= !sound;
      each_panel(team, [&](std::int64_t column) {
        Sums sums{};
        if (sound) add(staged, int(from) + member(team, bits), int(to), 1 << bits, column, sums);
        join(team, bits, sums);
        if (r < rows && member(team, bits) == 0) write(row + r, column, sums);
      });
      done += 1 << group_bits;
    }
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void sum_long_row(const Team& team, const Task& task,
                                                std::int64_t row, std::int64_t begin,
                                                std::int64_t end, Staged* staged,
                                                bool& faulty) const {
    const int bits = log2_of(Team::width) - column_bits();
    each_panel(team, [&](std::int64_t column) {
      Sums sums{};
      WEFT_KEEP_ROLLED
      for (std::int64_t first = begin; first < end; first += items * Team::width) {
        const auto count = int(lesser(end - first, items * Team::width));
        stage(team, task, row, 1, first, count, staged, faulty);
        add(staged, member(team, bits), count, 1 << bits, column, sums);
      }
      join(team, bits, sums);
      if (member(team, bits) != 0) return;
      if (task.parts == 0) return write(row, column, sums);
      each_held(column, [&](int h, std::int64_t c) {
        partial_sums[global_warp(team) * job.y.num_cols + c] = sums.of[h];
      });
    });
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void join_parts(const Team& team, const Task& task) const {
    const int bits = log2_of(Team::width) - column_bits();
    const std::int64_t first = global_warp(team) - task.part;
    Kokkos::memory_fence();
    team.sync();
    const int earlier = team.lane() == 0 ? Kokkos::atomic_fetch_add(arrivals + first, 1) : 0;
    if (team.shuffle(earlier, 0) + 1 != task.parts) return;
    Kokkos::memory_fence();
    team.sync();
    if (team.lane() == 0) arrivals[first] = 0;
    each_panel(team, [&](std::int64_t column) {
      Sums sums{};
      for (int p = member(team, bits); p < task.parts; p += 1 << bits) {
        each_held(column, [&](int h, std::int64_t c) {
          sums.of[h] += partial_sums[(first + p) * job.y.num_cols + c];
        });
      }
      join(team, bits, sums);
      if (member(team, bits) == 0) write(task.first_row, column, sums);
    });
  }

  /// This lane's place among the 2^bits that share its row and its dense columns.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION int member(const Team& team, int bits) const {
    return (team.lane() >> column_bits()) & ((1 << bits) - 1);
  }

  /// The whole warp calls visit(this lane's first dense column), which may not exist.
  template <class Team, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void each_panel(const Team& team, Visit visit) const {
    const int own =
        (team.lane() & ((1 << column_bits()) - 1)) * (reach == Reach::packed ? held : 1);
    WEFT_KEEP_ROLLED
    for (std::int64_t first = 0; first < (one_column ? 1 : job.y.num_cols);
         first += held << column_bits())
      visit(first + own);
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void each_held(std::int64_t column, Visit visit) const {
    WEFT_UNROLL
    for (int h = 0; h < held; ++h) {
      const std::int64_t c = column + (reach == Reach::packed ? h : h << column_bits());
      if (one_column || c < job.y.num_cols) visit(h, c);
    }
  }

  /// Adds every `step`th staged element from `first` up to `end`.
  KOKKOS_FORCEINLINE_FUNCTION void add(const Staged* staged, int first, int end, int step,
                                       [[maybe_unused]] std::int64_t column, Sums& sums) const {
    if constexpr (one_column) {
      WEFT_KEEP_ROLLED
      for (int i = first; i < end; i += 4 * step) {
        WEFT_UNROLL
        for (int d = 0; d < 4; ++d) {
          if (i + d * step < end) sums.of[0] += staged[i + d * step];
        }
      }
    } else if (column < job.y.num_cols) {
      const Scalar* x = &job.x(0, column);
      const std::int64_t x_step = job.x.col_stride << column_bits();
      WEFT_KEEP_ROLLED
      for (; first < end; first += depth * step) {
        Scalar values[depth] = {};
        Sums factors[depth] = {};
        WEFT_UNROLL
        for (int d = 0; d < depth; ++d) {
          if (first + d * step >= end) continue;
          const Factor factor = load_whole(staged + first + d * step);
          values[d] = factor.value;
          if constexpr (reach == Reach::packed) {
            factors[d] = Sums::load(x + factor.x_offset);
          } else {
            each_held(column, [&](int h, std::int64_t /*c*/) {
              factors[d].of[h] = x[factor.x_offset + h * x_step];
            });
          }
        }
        WEFT_UNROLL
        for (int d = 0; d < depth; ++d) {
          WEFT_UNROLL
          for (int h = 0; h < held; ++h) sums.of[h] += values[d] * factors[d].of[h];
        }
      }
    }
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void join(const Team& team, int bits, Sums& sums) const {
    WEFT_KEEP_ROLLED
    for (int step = 1 << column_bits(); step < 1 << (column_bits() + bits); step *= 2) {
      WEFT_UNROLL
      for (int h = 0; h < held; ++h) sums.of[h] += team.shuffle(sums.of[h], team.lane() ^ step);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void write(std::int64_t row, std::int64_t column,
                                         const Sums& sums) const {
    if constexpr (reach == Reach::packed && held > 1) {
      if (column >= job.y.num_cols) return;
      Sums y = job.beta == Scalar() ? Sums{} : Sums::load(&job.y(row, column));
      WEFT_UNROLL
      for (int h = 0; h < held; ++h) update(y.of[h], job.alpha, sums.of[h], job.beta);
      store_whole(reinterpret_cast<Sums*>(&job.y(row, column)), y);
    } else {
      each_held(column, [&](int h, std::int64_t c) {
        update(job.y(row, c), job.alpha, sums.of[h], job.beta);
      });
    }
  }
};

template <Reach reach, class Space, class Scalar, class Offset, class Ordinal>
void launch_multiply(const Space& exec, const Plan<Space, Offset, Ordinal>& plan,
                     const Rows<Scalar, Offset, Ordinal, true>& a, const DenseUpdate<Scalar>& job,
                     Scalar* partial_sums) {
  using Kernel = MultiplyRows<Scalar, Offset, Ordinal, reach>;
  constexpr int width = Team<Space>::width;
  int bits = 0;
  while (!job.x.by_columns() && 1 << bits < width &&
         std::int64_t(Kernel::held) << bits < job.y.num_cols)
    ++bits;
  Team<Space>::launch(exec, "weft::apply::multiply",
                      warp_shape(exec, plan.task_count, tuning::team_warps,
                                 Kernel::items * width * int(sizeof(typename Kernel::Staged))),
                      Kernel{a, job, plan.tasks, plan.task_count, bits, partial_sums, plan.arrivals,
                             &plan.findings->fault});
}

template <class Space, class Scalar, class Offset, class Ordinal>
void multiply_on_gpu(const Space& exec, const Plan<Space, Offset, Ordinal>& plan,
                     const Rows<Scalar, Offset, Ordinal, true>& a, const DenseUpdate<Scalar>& job,
                     Arena& workspace) {
  const std::int64_t columns = job.y.num_cols;
  std::int64_t step = plan.has_parts ? lesser(columns, tuning::most_summed_columns) : columns;
  // Columns that lie apart go a few at a time, since the cache cannot hold what rows share of all.
  if (job.x.by_columns() && plan.task_count * Team<Space>::width > exec.concurrency())
    step = lesser(step, tuning::columns_per_launch);
  workspace.rewind();
  auto* partial_sums = workspace.take<Scalar>(plan.has_parts ? plan.task_count * step : 0);
  if (is_vector(job)) return launch_multiply<Reach::vector>(exec, plan, a, job, partial_sums);
  for (std::int64_t first = 0; first < columns; first += step) {
    DenseUpdate<Scalar> panel = job;
    panel.x.data += first * job.x.col_stride;
    panel.y.data += first * job.y.col_stride;
    panel.x.num_cols = panel.y.num_cols = lesser(step, columns - first);
    if (has_packed_rows(panel.x) && has_packed_rows(panel.y)) {
      launch_multiply<Reach::packed>(exec, plan, a, panel, partial_sums);
    } else {
      launch_multiply<Reach::strided>(exec, plan, a, panel, partial_sums);
    }
  }
}

}  // namespace weft::detail::applying
