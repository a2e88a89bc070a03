// Counts rows by class, and lists them with the highest class first so that long rows start early.
#pragma once

#include <weft/core/collectives.hpp>

namespace weft::detail::gpu {

/// A row's class is a byte. Values from `max_classes` up belong to no class.
inline constexpr int max_classes = 10;
inline constexpr std::uint8_t no_class = 127;

/// What a class holds. Each classifying kernel says what it means by size, segments and work.
struct ClassTotals {
  std::int64_t rows = 0;
  std::int64_t largest_size = 0;
  std::int64_t segments = 0;
  std::int64_t work = 0;

  KOKKOS_INLINE_FUNCTION void operator+=(const ClassTotals& other) {
    rows += other.rows;
    largest_size = greater(largest_size, other.largest_size);
    segments += other.segments;
    work += other.work;
  }
};

struct Classes {
  ClassTotals totals[max_classes];
  std::int64_t listed[max_classes] = {};

  /// Where class `c` starts in the list; for -1, the list's length.
  KOKKOS_INLINE_FUNCTION std::int64_t start(int c) const {
    std::int64_t rows = 0;
    for (int higher = c + 1; higher < max_classes; ++higher) rows += totals[higher].rows;
    return rows;
  }
};

/// A team's running totals, with a table in scratch for each warp.
template <class Team>
class Tally {
 public:
  static constexpr int scratch_bytes =
      collective_bytes + Team::max_warps * max_classes * int(sizeof(ClassTotals));

  KOKKOS_INLINE_FUNCTION explicit Tally(const Team& team)
      : team_(team), tables_(scratch_at<ClassTotals>(team, collective_bytes)) {
    for (int c = team.lane(); c < max_classes; c += Team::width) own(c) = ClassTotals();
    team.sync();
  }

  /// Every lane calls this with one row, or with no_class.
  KOKKOS_INLINE_FUNCTION void add(int row_class, int size, std::int64_t segments,
                                  std::int64_t work) const {
    for_each_key(team_, row_class < max_classes, row_class, [&](int c, auto holders) {
      const bool held = row_class == c;
      const ClassTotals sums{count_bits(holders), warp_reduce(team_, held ? size : 0, Greatest()),
                             sum(held ? segments : 0), sum(held ? work : 0)};
      if (team_.lane() == 0) own(c) += sums;
    });
  }

  KOKKOS_INLINE_FUNCTION void publish(Classes& classes) const {
    team_.barrier();
    for (int c = thread_of(team_); c < max_classes; c += threads_of(team_)) {
      ClassTotals sums;
      for (int warp = 0; warp < team_.warps(); ++warp) sums += tables_[warp * max_classes + c];
      if (sums.rows == 0) continue;
      Kokkos::atomic_add(&classes.totals[c].rows, sums.rows);
      Kokkos::atomic_fetch_max(&classes.totals[c].largest_size, sums.largest_size);
      Kokkos::atomic_add(&classes.totals[c].segments, sums.segments);
      Kokkos::atomic_add(&classes.totals[c].work, sums.work);
    }
  }

 private:
  KOKKOS_INLINE_FUNCTION ClassTotals& own(int c) const {
    return tables_[team_.warp() * max_classes + c];
  }

  /// Two 32-bit reductions are much cheaper than one of 64 bits. Terms are below 2^48.
  KOKKOS_INLINE_FUNCTION std::int64_t sum(std::int64_t term) const {
    return (std::int64_t(warp_reduce(team_, int(term >> 24), Sum())) << 24) +
           warp_reduce(team_, int(term & 0xFFFFFF), Sum());
  }

  const Team& team_;
  ClassTotals* tables_;
};

/// Each team lists a block of neighbouring rows together, which keeps their locality in B.
template <class Ordinal>
struct ListRows {
  static constexpr int resident_teams = 8;
  static constexpr int rows_per_thread = 4;
  static constexpr int scratch_bytes = max_classes * int(sizeof(std::int64_t) + sizeof(int));

  const std::uint8_t* row_classes;
  std::int64_t num_rows;
  Classes* classes;
  Ordinal* list;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    auto* starts = scratch_at<std::int64_t>(team, 0);
    int* counts = reinterpret_cast<int*>(starts + max_classes);
    for (int c = thread_of(team); c < max_classes; c += threads_of(team)) counts[c] = 0;
    team.barrier();

    const std::int64_t first = global_warp(team) * Team::width * rows_per_thread + team.lane();
    int row_class[rows_per_thread];
    int place[rows_per_thread] = {};
    WEFT_UNROLL
    for (int r = 0; r < rows_per_thread; ++r) {
      const std::int64_t row = first + r * Team::width;
      row_class[r] = row < num_rows ? row_classes[row] : no_class;
    }
    WEFT_UNROLL
    for (int r = 0; r < rows_per_thread; ++r) {
      for_each_key(team, row_class[r] < max_classes, row_class[r], [&](int c, auto holders) {
        int start = team.lane() == 0 ? team.scratch_fetch_add(counts + c, count_bits(holders)) : 0;
        start = team.shuffle(start, 0);
        if (row_class[r] == c) place[r] = start + count_bits(holders & lanes_before(team));
      });
    }
    team.barrier();
    for (int c = thread_of(team); c < max_classes; c += threads_of(team)) {
      if (counts[c] == 0) continue;
      starts[c] = classes->start(c) +
                  Kokkos::atomic_fetch_add(&classes->listed[c], std::int64_t(counts[c]));
    }
    team.barrier();
    WEFT_UNROLL
    for (int r = 0; r < rows_per_thread; ++r) {
      if (row_class[r] >= max_classes) continue;
      list[starts[row_class[r]] + place[r]] = Ordinal(first + r * Team::width);
    }
  }
};

template <class Space, class Ordinal>
void list_rows(const Space& exec, const std::uint8_t* row_classes, std::int64_t num_rows,
               Classes* classes, Ordinal* list) {
  using Kernel = ListRows<Ordinal>;
  constexpr int warps = Team<Space>::max_warps;
  const auto teams = divide_up(num_rows, warps * Team<Space>::width * Kernel::rows_per_thread);
  Team<Space>::launch(exec, "weft::spgemm::list_rows", {teams, warps, Kernel::scratch_bytes},
                      Kernel{row_classes, num_rows, classes, list});
}

}  // namespace weft::detail::gpu
