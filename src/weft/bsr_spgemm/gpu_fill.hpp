// Fills a product of blocks from SpGEMM's plan for the pattern of blocks.
//
// A team owns a row, or one of the plan's pieces of a row, and takes its segments in order with a
// barrier after each. A thread computes a *tile*: a few rows of one column of one block product. No
// segment holds a slot twice, so plain adds are safe and the bits repeat.
#pragma once

#include <weft/core/arrays.hpp>
#include <weft/spgemm/gpu/plan.hpp>

namespace weft::detail::bsr {

/// The rows of a tile, and the terms of each that are loaded at once: the unknowns at a 3D node.
inline constexpr int tile_side = 3;

template <class Scalar, class Offset, class Ordinal>
struct BlockJob {
  gpu::Operands<Offset, Ordinal> operands;
  const Scalar* a_values;
  const Scalar* b_values;
  /// Those of SortedRows, if `operands` has a sorted copy of B.
  const Offset* first_source;
  const Offset* sources;
  RawPattern<Offset, Ordinal> c;
  Scalar* c_values;
  int height, inner, width;

  KOKKOS_FORCEINLINE_FUNCTION int area() const { return height * width; }

  /// The tiles of a block.
  KOKKOS_FORCEINLINE_FUNCTION int tiles() const { return divide_up(height, tile_side) * width; }

  /// Adds the elements from (i, j) down of the product of A's block `k` and B's block `l`.
  template <int rows>
  KOKKOS_FORCEINLINE_FUNCTION void add_tile(std::int64_t k, std::int64_t l, int i, int j,
                                            Scalar (&sums)[rows]) const {
    const Scalar* x = a_values + (k * height + i) * inner;
    const std::int64_t end = first_source != nullptr ? first_source[l + 1] : l + 1;
    WEFT_KEEP_ROLLED
    for (std::int64_t s = first_source != nullptr ? first_source[l] : l; s < end; ++s) {
      const Scalar* y = b_values + (sources != nullptr ? sources[s] : s) * (inner * width) + j;
      WEFT_KEEP_ROLLED
      for (int t = 0; t < inner; t += tile_side) {
        // All loads start before the first is used.
        Scalar left[tile_side][rows] = {};
        Scalar right[tile_side] = {};
        WEFT_UNROLL
        for (int d = 0; d < tile_side; ++d) {
          if (d < inner - t) right[d] = y[(t + d) * width];
          WEFT_UNROLL
          for (int r = 0; r < rows; ++r) {
            if (d < inner - t && r < height - i) left[d][r] = x[r * inner + t + d];
          }
        }
        WEFT_UNROLL
        for (int d = 0; d < tile_side; ++d) {
          WEFT_UNROLL
          for (int r = 0; r < rows; ++r) sums[r] += left[d][r] * right[d];
        }
      }
    }
  }
};

/// A team's sums for consecutive blocks of C: in scratch if they fit, and otherwise in C itself.
template <class Team, class Scalar, class Offset, class Ordinal>
class BlockSums {
 public:
  /// Unless slots are `distinct` within a segment, its blocks are taken one at a time.
  KOKKOS_FORCEINLINE_FUNCTION BlockSums(const Team& team,
                                        const BlockJob<Scalar, Offset, Ordinal>& job,
                                        int scratch_elements, std::int64_t c_begin,
                                        std::int64_t slots, bool distinct)
      : team_(team),
        job_(job),
        elements_(slots * job.area()),
        in_c_(job.c_values + c_begin * job.area()),
        sums_(elements_ <= scratch_elements ? scratch_at<Scalar>(team, 0) : in_c_),
        blocks_at_once_(distinct ? greater(threads_of(team) / job.tiles(), 1) : 1),
        own_block_(thread_of(team) / job.tiles()),
        own_tile_(tile_at(thread_of(team) % job.tiles())) {
    for (std::int64_t e = thread_of(team); e < elements_; e += threads_of(team)) {
      sums_[e] = Scalar();
    }
  }

  /// Adds A's block `k` times each of `length` blocks of B, the n-th of them to slot_of(n).
  template <class SlotOf>
  KOKKOS_FORCEINLINE_FUNCTION void add(std::int64_t k, std::int64_t b_begin, std::int64_t length,
                                       const SlotOf& slot_of) const {
    team_.barrier();
    if (own_block_ >= blocks_at_once_) return;
    WEFT_KEEP_ROLLED
    for (Tile tile = own_tile_;; tile = tile_at(tile.index + threads_of(team_))) {
      WEFT_KEEP_ROLLED
      for (std::int64_t n = own_block_; n < length; n += blocks_at_once_) {
        const std::int64_t slot = slot_of(n);
        Scalar terms[tile_side] = {};
        job_.add_tile(k, b_begin + n, tile.i, tile.j, terms);
        Scalar* sums = sums_ + slot * job_.area() + (tile.i * job_.width + tile.j);
        WEFT_UNROLL
        for (int r = 0; r < tile_side; ++r) {
          if (r < job_.height - tile.i) sums[r * job_.width] += terms[r];
        }
      }
      if (job_.tiles() - tile.index <= threads_of(team_)) return;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish() const {
    team_.barrier();
    if (sums_ == in_c_) return;
    for (int e = thread_of(team_); e < elements_; e += threads_of(team_)) in_c_[e] = sums_[e];
  }

 private:
  struct Tile {
    int index, i, j;
  };

  KOKKOS_FORCEINLINE_FUNCTION Tile tile_at(int index) const {
    return {index, index / job_.width * tile_side, index % job_.width};
  }

  const Team& team_;
  const BlockJob<Scalar, Offset, Ordinal>& job_;
  std::int64_t elements_;
  Scalar* in_c_;
  Scalar* sums_;
  int blocks_at_once_, own_block_;
  Tile own_tile_;
};

KOKKOS_FORCEINLINE_FUNCTION unsigned slot_in(const std::uint8_t* map, bool wide,
                                             std::int64_t index) {
  return wide ? reinterpret_cast<const std::uint16_t*>(map)[index] : map[index];
}

/// The whole warp calls visit(i, fetch(i)) for each i below `count`. Its lanes fetch side by side,
/// so that the visits do not wait for their loads one after another.
template <class Team, class Index, class Fetch, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void each_fetched(const Team& team, Index count, Fetch fetch,
                                              Visit visit) {
  decltype(fetch(count)) own{};
  WEFT_KEEP_ROLLED
  for (Index i = 0; i < count; ++i) {
    const auto lane = int(i & (Team::width - 1));
    if (lane == 0 && team.lane() < count - i) own = fetch(i + team.lane());
    visit(i, team.shuffle(own, lane));
  }
}

/// Takes the rows of a group launch; or, without a map, all rows, and finds slots by bisection.
template <class Scalar, class Offset, class Ordinal>
struct FillBlockRows {
  static constexpr int resident_teams = sizeof(Scalar) > 8 ? 2 : 3;

  BlockJob<Scalar, Offset, Ordinal> job;
  gpu::GroupLaunch<Ordinal> launch;
  const std::uint8_t* bundle_rows;
  const std::uint8_t* map;
  const std::int64_t* map_offsets;
  bool b_sorted;
  int scratch_elements = 0;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    for (std::int64_t task = team.rank(); task < launch.row_count; task += team.teams()) {
      const std::int64_t row = launch.rows != nullptr ? launch.rows[task] : task;
      if (launch.row_classes != nullptr && launch.row_classes[row] > launch.highest_class) continue;
      const std::uint8_t* slots = map != nullptr ? map + map_offsets[row] : nullptr;
      const int rows = bundle_rows != nullptr ? bundle_rows[row] : 1;
      for (int r = 0; r < rows; ++r) fill(team, row + r, slots);
    }
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void fill(const Team& team, std::int64_t row,
                                        const std::uint8_t* slots) const {
    const Offset c_begin = job.c.row_map[row];
    const Offset count = job.c.row_map[row + 1] - c_begin;
    const BlockSums<Team, Scalar, Offset, Ordinal> sums(team, job, scratch_elements, c_begin, count,
                                                        b_sorted);
    const Offset a_begin = job.operands.a.row_map[row];
    std::int64_t mapped = 0;
    const auto fetch = [&](Offset s) { return job.operands.segment(a_begin + s, a_begin); };
    each_fetched(
        team, job.operands.a.row_map[row + 1] - a_begin, fetch,
        [&](Offset s, const gpu::Segment<Offset>& segment) {
          mapped += segment.mapped();
          sums.add(a_begin + s, segment.begin, segment.length, [&](std::int64_t n) -> Offset {
            if (slots != nullptr) {
              return slot_in(slots, count > gpu::narrow_slots, mapped - segment.length + n);
            }
            return count_below(job.c.entries + c_begin, count,
                               job.operands.b.entries[segment.begin + n]);
          });
        });
    sums.finish();
  }
};

/// Takes the tasks of a team launch, strip by strip.
template <class Scalar, class Offset, class Ordinal>
struct FillBlockTasks {
  static constexpr int resident_teams = sizeof(Scalar) > 8 ? 2 : 3;

  BlockJob<Scalar, Offset, Ordinal> job;
  const gpu::TeamTask<Offset>* tasks;
  gpu::StripList<Offset> list;
  const std::uint8_t* map;
  int scratch_elements = 0;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const gpu::TeamTask<Offset> task = tasks[team.rank()];
    const BlockSums<Team, Scalar, Offset, Ordinal> sums(team, job, scratch_elements, task.c_begin,
                                                        task.slots, true);
    struct Step {
      gpu::Strip<Offset> strip;
      Offset a_entry;
    };
    const auto fetch = [&](int s) {
      return Step{list.strips[task.first_strip + s], list.a_entries[task.first_strip + s]};
    };
    each_fetched(team, task.strips, fetch, [&](int /*s*/, const Step& step) {
      sums.add(step.a_entry, std::int64_t(step.strip.begin), step.strip.length(),
               [&](std::int64_t n) {
                 const unsigned slot =
                     slot_in(map + task.map_offset, task.wide, step.strip.map_index() + n);
                 return (slot - task.first_slot) & 0xFFFF;
               });
    });
    sums.finish();
  }
};

/// One element of every block, as the job that gpu::FillExpanded takes.
template <class ScalarType, class Offset, class Ordinal>
struct ElementJob {
  using Scalar = ScalarType;
  using offset_type = Offset;
  using ordinal_type = Ordinal;
  static constexpr bool writes_values = true;

  struct RowsOfA {
    BlockJob<Scalar, Offset, Ordinal> job;
    int i, j;

    struct Row {
      const RowsOfA& rows;
      Offset k;
      KOKKOS_FORCEINLINE_FUNCTION Scalar operator*(Offset l) const {
        Scalar sum[1] = {};
        rows.job.add_tile(k, l, rows.i, rows.j, sum);
        return sum[0];
      }
    };
    KOKKOS_FORCEINLINE_FUNCTION Row operator[](Offset k) const { return {*this, k}; }
  };

  struct BlocksOfB {
    KOKKOS_FORCEINLINE_FUNCTION Offset operator[](Offset l) const { return l; }
  };

  RowsOfA a_values;
  BlocksOfB b_values;
  const Offset* c_row_map;

  /// It is given one sum at a time.
  KOKKOS_FORCEINLINE_FUNCTION void write(const Scalar* sum, const Ordinal* /*columns*/,
                                         Offset block, int /*first*/, int /*count*/,
                                         int /*stride*/) const {
    const auto& job = a_values.job;
    job.c_values[(std::int64_t(block) * job.height + a_values.i) * job.width + a_values.j] = *sum;
  }
};

template <class Space, class Scalar, class Offset, class Ordinal>
void fill_blocks(const Space& exec, const gpu::Plan<Space, Offset, Ordinal>& plan,
                 const BlockJob<Scalar, Offset, Ordinal>& job) {
  using Lanes = Team<Space>;
  // A thread takes one tile of an average segment. With this much scratch for each warp, half of a
  // multiprocessor's warps still fit.
  constexpr int warp_bytes = 6 << 10;
  const auto& b = job.operands.b;
  const std::int64_t mean_length = divide_up<std::int64_t>(b.nnz, b.num_rows);
  const auto launch = [&](const char* label, std::int64_t teams, std::int64_t slots,
                          std::int64_t length, auto kernel) {
    const auto warps = int(
        std::min<std::int64_t>(divide_up(length * job.tiles(), Lanes::width), Lanes::max_warps));
    const int room = std::min(warps * warp_bytes, Lanes::scratch_limit(exec)) / int(sizeof(Scalar));
    kernel.scratch_elements = int(std::min<std::int64_t>(slots * job.area(), room));
    Lanes::launch(exec, label,
                  {std::min<std::int64_t>(teams, largest<int>), warps,
                   kernel.scratch_elements * int(sizeof(Scalar))},
                  kernel);
  };
  using Rows = FillBlockRows<Scalar, Offset, Ordinal>;
  if (plan.lean) {
    return launch(
        "weft::bsr::fill_lean", job.c.num_rows, 0, mean_length,
        Rows{job, {.row_count = job.c.num_rows}, nullptr, nullptr, nullptr, plan.b_sorted});
  }
  for (const gpu::TeamLaunch& teams : plan.team_launches) {
    launch("weft::bsr::fill_tasks", teams.task_count, teams.slots, Lanes::width,
           FillBlockTasks<Scalar, Offset, Ordinal>{job, plan.team_tasks + teams.first_task,
                                                   plan.strips, plan.map});
  }
  for (const auto& groups : plan.group_launches) {
    launch("weft::bsr::fill_rows", groups.row_count, groups.columns, mean_length,
           Rows{job, groups, plan.bundle_rows, plan.map, plan.map_offsets, true});
  }
  for (int e = 0; plan.expanded.products > 0 && e < job.area(); ++e) {
    const ElementJob<Scalar, Offset, Ordinal> element{
        {job, e / job.width, e % job.width}, {}, job.c.row_map};
    gpu::fill_expanded(exec, element, plan.expanded);
  }
}

}  // namespace weft::detail::bsr
