// Finds the levels, sorts the rows by them, and cuts each level's lanes into slices.
#pragma once

#include <weft/core/sorted_rows_impl.hpp>
#include <weft/solve/gpu/levels.hpp>

namespace weft::detail::solving {

template <class Space, class Offset, class Ordinal>
struct Scheduler {
  using Exec = typename Space::execution_space;
  using Levels = FindLevels<Offset, Ordinal>;
  static constexpr int width = Team<Space>::width;

  const Space& space;
  const Exec& exec;
  Half<Offset, Ordinal> given;
  Job given_job;
  Arena& kept;
  Arena& work;

  LevelTally find_levels(Ordinal* keys) const {
    const std::int64_t n = given.pattern.num_rows;
    auto* tally = work.take<LevelTally>(1);
    Kokkos::parallel_for(
        "weft::solve::reset_levels", indices(exec, n), KOKKOS_LAMBDA(std::int64_t row) {
          keys[row] = -1;
          if (row == 0) *tally = LevelTally{};
        });
    constexpr int warps = Team<Space>::max_warps;
    Team<Space>::launch(space, "weft::solve::levels",
                        {divide_up(n, warps * width), warps, ticket_bytes},
                        Levels{given, given_job, keys, tally});
    const LevelTally found = read_back(exec, tally);
    if (found.last_level == Levels::level_limit) {
      throw Error(ErrorCode::index_overflow, "A has a chain of over " +
                                                 with_commas(found.last_level) +
                                                 " dependent rows; use 64-bit ordinals");
    }
    return found;
  }

  /// Returns how many slices there are, in device memory.
  const std::int64_t* cut(const Pairs<Ordinal, Ordinal> sorted, Ordinal levels, Ordinal* rows,
                          Slice<Ordinal>* slices) const {
    const Half<Offset, Ordinal> half = given;
    const Job job = given_job;
    const std::int64_t n = half.pattern.num_rows;
    work.reserve(Arena::bytes_for<std::int64_t>(n + 1) + Arena::bytes_for<Ordinal>(levels + 1) +
                 Arena::bytes_for<std::int64_t>(levels + 1));
    auto* lanes = work.take<std::int64_t>(n + 1);
    auto* firsts = work.take<Ordinal>(levels + 1);
    auto* bases = work.take<std::int64_t>(levels + 1);
    Kokkos::parallel_for(
        "weft::solve::place", indices(exec, n), KOKKOS_LAMBDA(std::int64_t p) {
          const Ordinal level = sorted.keys[p] >> Levels::group_bits;
          const Ordinal row = rows[p] = sorted.values[p];
          const int group = width >> (sorted.keys[p] - (level << Levels::group_bits));
          lanes[p] = group < width ? group : lanes_of(half, row, half.terms(row).count, job, width);
          if (p == 0 || sorted.keys[p - 1] >> Levels::group_bits != level)
            firsts[level] = Ordinal(p);
          if (p == 0) firsts[levels] = Ordinal(n);
        });
    prefix_sums(
        exec, n, lanes, KOKKOS_LAMBDA(std::int64_t p) { return lanes[p]; });
    prefix_sums(
        exec, levels, bases, KOKKOS_LAMBDA(std::int64_t level) {
          return divide_up(lanes[firsts[level + 1]] - lanes[firsts[level]], width);
        });
    constexpr int lead = tuning::gate_levels;
    Kokkos::parallel_for(
        "weft::solve::slice", indices(exec, n), KOKKOS_LAMBDA(std::int64_t p) {
          const Ordinal level = sorted.keys[p] >> Levels::group_bits;
          const std::int64_t before = lanes[p] - lanes[firsts[level]];
          if (before % width != 0) return;
          Slice<Ordinal> slice{Ordinal(p), level, -1, 0, 0};
          const int candidates = int(lesser<std::int64_t>(firsts[level + 1] - p, width));
          for (int i = 0; i < candidates; ++i) {
            const std::int64_t head = lanes[p + i] - lanes[p];
            if (head < width) slice.heads |= 1U << head;
          }
          if (level >= lead) {
            // The same place in that level, so that the warps watch different words.
            const Ordinal* watched = firsts + (level - lead);
            slice.gate = watched[0] + (slice.first - firsts[level]) % (watched[1] - watched[0]);
          }
          for (std::int64_t lane = 0; lane < lanes[p + 1] - lanes[p]; lane += width) {
            slice.skipped = Ordinal(lane);
            slices[bases[level] + (before + lane) / width] = slice;
          }
        });
    return bases + levels;
  }

  /// `positions` is spare, with a place for each row.
  void list_terms(Order<Offset, Ordinal>& order, const Offset* values, const LevelTally& tally,
                  Ordinal* positions) const {
    const Half<Offset, Ordinal> half = given;
    const Ordinal n = order.num_rows;
    const Ordinal* rows = order.rows;
    auto* starts = kept.take<Offset>(std::int64_t(n) + 1);
    auto* pivots = kept.take<Offset>(n);
    auto* needs = kept.take<Ordinal>(tally.terms);
    auto* sources = kept.take<Offset>(tally.terms);
    // A row too long for a warp's registers is read in the order in which its terms become known.
    const bool reordered = tally.longest > width * tuning::terms_per_lane;
    auto* origins = work.take<Offset>(n);
    auto* listed_needs = reordered ? work.take<Ordinal>(tally.terms) : needs;
    auto* listed_sources = reordered ? work.take<Offset>(tally.terms) : sources;

    Kokkos::parallel_for(
        "weft::solve::count_terms", indices(exec, n), KOKKOS_LAMBDA(std::int64_t p) {
          const auto terms = half.terms(rows[p]);
          positions[rows[p]] = Ordinal(p);
          starts[p] = terms.count;
          origins[p] = terms.begin;
          pivots[p] = values != nullptr && terms.pivot >= 0 ? values[terms.pivot] : terms.pivot;
        });
    prefix_sums(
        exec, n, starts, KOKKOS_LAMBDA(std::int64_t p) { return starts[p]; });
    Kokkos::parallel_for(
        "weft::solve::list_terms", indices(exec, tally.terms), KOKKOS_LAMBDA(std::int64_t k) {
          const Ordinal p = range_holding(starts + 1, n, Offset(k));
          const Offset entry = origins[p] + (Offset(k) - starts[p]);
          listed_needs[k] = positions[half.pattern.entries[entry]];
          listed_sources[k] = values != nullptr ? values[entry] : entry;
        });
    if (reordered) {
      radix_sort_rows(exec,
                      RawPattern<Offset, Ordinal>{starts, listed_needs, n, n, Offset(tally.terms)},
                      needs, sources, work);
      Kokkos::parallel_for(
          "weft::solve::reorder_terms", indices(exec, tally.terms),
          KOKKOS_LAMBDA(std::int64_t k) { sources[k] = listed_sources[sources[k]]; });
    }
    order.starts = starts;
    order.needs = needs;
    order.sources = sources;
    order.pivots = pivots;
  }
};

template <class Space, class Offset, class Ordinal>
Order<Offset, Ordinal> GpuSchedule<Space, Offset, Ordinal>::make(const Space& exec,
                                                                 const Half<Offset, Ordinal>& half,
                                                                 const Offset* sources, Job job,
                                                                 Arena& arena) {
  Arena work(arena.ledger(), "weft::solve::workspace");
  const Scheduler<Space, Offset, Ordinal> scheduler{exec, exec, half, job, arena, work};
  const Ordinal n = half.pattern.num_rows;
  work.reserve(Arena::bytes_for<Ordinal>(n) + Arena::bytes_for<LevelTally>(1));
  auto* keys = work.take<Ordinal>(n);
  const LevelTally tally = scheduler.find_levels(keys);

  Order<Offset, Ordinal> order{n, Ordinal(tally.last_level + 1), tally.longest};
  const std::int64_t most_slices = tally.lanes / Team<Space>::width + order.num_levels;
  const std::size_t term_bytes = 2 * Arena::bytes_for<Offset>(std::int64_t(n) + 1) +
                                 Arena::bytes_for<Ordinal>(tally.terms) +
                                 Arena::bytes_for<Offset>(tally.terms);
  arena.reserve(Arena::bytes_for<Ordinal>(n) + Arena::bytes_for<Slice<Ordinal>>(most_slices) +
                (job == Job::substitute ? term_bytes : 0));
  auto* rows = arena.take<Ordinal>(n);
  auto* slices = arena.take<Slice<Ordinal>>(most_slices);
  order.rows = rows;
  order.slices = slices;

  const Ordinal last_key = (order.num_levels << FindLevels<Offset, Ordinal>::group_bits) - 1;
  const auto sorted = sorted_with_positions<Ordinal>(scheduler.exec, keys, n, last_key, work);
  const std::int64_t* count = scheduler.cut(sorted, order.num_levels, rows, slices);
  if (job == Job::substitute) scheduler.list_terms(order, sources, tally, keys);
  order.num_slices = read_back(scheduler.exec, count);
  return order;
}

template <class Space, class Offset, class Ordinal>
Order<Offset, Ordinal> GpuSchedule<Space, Offset, Ordinal>::unsorted(
    const Space& exec, const Half<Offset, Ordinal>& half, Arena& arena) {
  constexpr int width = Team<Space>::width;
  const Half<Offset, Ordinal> own = half;
  const Ordinal n = own.pattern.num_rows;
  const std::int64_t count = std::int64_t(n) + own.pattern.nnz / width;
  arena.reserve(Arena::bytes_for<Ordinal>(n) + Arena::bytes_for<Slice<Ordinal>>(count));
  auto* rows = arena.take<Ordinal>(n);
  auto* slices = arena.take<Slice<Ordinal>>(count);
  Kokkos::parallel_for(
      "weft::solve::slice", indices(exec, n), KOKKOS_LAMBDA(std::int64_t i) {
        const Ordinal row = rows[i] = Ordinal(i);
        const auto terms = own.terms(row);
        const Ordinal watched = terms.count - tuning::gate_levels;
        const Ordinal gate = watched >= 0 ? own.pattern.entries[own.entry(terms, watched)] : -1;
        // This leaves enough slices between one row's and the next's without a prefix sum.
        const std::int64_t first = i + own.pattern.row_map[i] / width;
        for (std::int64_t s = first; s <= i + own.pattern.row_map[i + 1] / width; ++s) {
          slices[s] = {row, 0, gate, Ordinal((s - first) * width), 1};
        }
      });
  return {n, 0, n, count, slices, rows};
}

}  // namespace weft::detail::solving
