// Orders A by rows and B by columns, lists the dot products, and selects C from the candidates.
#pragma once

#include <weft/core/radix_sort.hpp>
#include <weft/masked/gpu/planner.hpp>

#include <array>

namespace weft::detail::masked {

/// Counts a pattern's faults, and the descents that no row's start explains. Any content is safe.
template <class Offset, class Ordinal>
struct Inspect {
  static constexpr int resident_teams = 8;

  struct Counts {
    std::int64_t faults, descents;
  };

  RawPattern<Offset, Ordinal> p;
  Counts* counts;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const std::int64_t first = global_warp(team) * Team::width + team.lane();
    const std::int64_t stride = std::int64_t(team.teams()) * threads_of(team);
    bool faulty = first == 0 && (p.row_map[0] != 0 || p.row_map[p.num_rows] != p.nnz);
    std::int64_t descents = 0;
    for (std::int64_t row = first; row < p.num_rows; row += stride) {
      const Offset begin = p.row_map[row];
      const Offset end = p.row_map[row + 1];
      faulty |= end < begin;
      if (0 < begin && begin < lesser(end, p.nnz)) {
        descents -= p.entries[begin] <= p.entries[begin - 1] ? 1 : 0;
      }
    }
    for (std::int64_t k = first; k < p.nnz; k += stride) {
      faulty |= p.entries[k] < 0 || p.entries[k] >= p.num_cols;
      descents += k > 0 && p.entries[k] <= p.entries[k - 1] ? 1 : 0;
    }
    team_add(team, &counts->faults, faulty ? 1 : 0);
    team_add(team, &counts->descents, descents);
  }
};

/// Whether the rows of A, of B and of the mask are sorted and free of repeats. Throws on a fault.
template <class Space, class Offset, class Ordinal>
std::array<bool, 3> inspect(const Space& exec, const MaskedProblem<Offset, Ordinal>& problem,
                            Arena& arena) {
  using Kernel = Inspect<Offset, Ordinal>;
  using Counts = typename Kernel::Counts;
  const std::array patterns{problem.a, problem.b, problem.m};
  const auto first_like = [&](int p) {
    return std::find(patterns.begin(), patterns.end(), patterns[p]) - patterns.begin();
  };
  auto* counts = arena.take<Counts>(3);
  fill_zero(exec, reinterpret_cast<std::int64_t*>(counts), 6);
  for (int p = 0; p < 3; ++p) {
    if (first_like(p) != p) continue;
    const std::int64_t threads = greater<std::int64_t>(patterns[p].nnz, patterns[p].num_rows);
    Team<Space>::launch(exec, "weft::masked::inspect",
                        striding_shape(exec, threads, collective_bytes),
                        Kernel{patterns[p], counts + p});
  }
  const auto found = read_back(exec, reinterpret_cast<const std::array<Counts, 3>*>(counts));
  std::array<bool, 3> sorted{};
  for (int p = 0; p < 3; ++p) {
    if (found[p].faults != 0) problem.reject(exec);
    sorted[p] = found[first_like(p)].descents == 0;
  }
  return sorted;
}

/// `b` has no repeats. Entry k of the result is its entry sources[k].
template <class Space, class Offset, class Ordinal>
Columns<Offset, Ordinal> by_columns(const Space& exec, const RawPattern<Offset, Ordinal> b,
                                    bool with_starts, Offset* sources, Arena& arena) {
  const std::int64_t offsets = with_starts ? std::int64_t(b.num_cols) + 1 : 0;
  auto* columns = arena.take<Ordinal>(b.nnz);
  auto* rows = arena.take<Ordinal>(b.nnz);
  Offset* starts = with_starts ? arena.take<Offset>(offsets) : nullptr;
  Kokkos::parallel_for(
      "weft::masked::list_columns", indices(exec, b.nnz), KOKKOS_LAMBDA(std::int64_t k) {
        columns[k] = b.entries[k];
        sources[k] = Offset(k);
      });
  radix_sort(exec, columns, sources, b.nnz, Ordinal(b.num_cols - 1), arena);
  Kokkos::parallel_for(
      "weft::masked::find_rows", indices(exec, greater(offsets, b.nnz)),
      KOKKOS_LAMBDA(std::int64_t k) {
        if (k < b.nnz) rows[k] = range_holding(b.row_map + 1, b.num_rows, sources[k]);
        if (k < offsets) starts[k] = count_below(columns, b.nnz, Ordinal(k));
      });
  return {columns, rows, starts, b.nnz};
}

/// Pairs each place of `wanted` with its row of A and its column of B. Returns all their steps.
template <class Space, class Offset, class Ordinal>
std::int64_t list_pairs(const Space& exec, const Offset* a_row_map,
                        const Columns<Offset, Ordinal> b, const RawPattern<Offset, Ordinal> wanted,
                        DotList<Offset, Ordinal>& list, Arena& arena) {
  using Pair = typename DotList<Offset, Ordinal>::Pair;
  auto* pairs = arena.take<Pair>(wanted.nnz);
  std::int64_t steps = 0;
  Kokkos::parallel_reduce(
      "weft::masked::list_pairs", indices(exec, wanted.nnz),
      KOKKOS_LAMBDA(std::int64_t place, std::int64_t & sum) {
        const Ordinal row = range_holding(wanted.row_map + 1, wanted.num_rows, Offset(place));
        const Offset b_begin = b.start(wanted.entries[place]);
        const Pair pair{a_row_map[row], a_row_map[row + 1] - a_row_map[row], b_begin,
                        b.start(wanted.entries[place] + 1) - b_begin};
        pairs[place] = pair;
        sum += pair.steps();
      },
      steps);
  list = {.places = wanted.nnz, .pairs = pairs, .b_rows = b.rows, .lane_bits = list.lane_bits};
  return steps;
}

template <class Space, class Offset, class Ordinal>
void cut_pieces(const Space& exec, DotList<Offset, Ordinal>& list, int scalar_bytes, Arena& arena) {
  const auto pieces_of = KOKKOS_LAMBDA(std::int64_t place) {
    const std::int64_t steps = list.pairs[place].steps();
    return steps > list.piece_size() ? divide_up(steps, list.piece_size()) : std::int64_t(0);
  };
  Kokkos::parallel_reduce(
      "weft::masked::count_pieces", indices(exec, list.places),
      KOKKOS_LAMBDA(std::int64_t place, std::int64_t & sum) { sum += pieces_of(place); },
      list.pieces);
  if (list.pieces == 0) return;
  arena.reserve(Arena::bytes_for<std::int64_t>(list.places + 1) +
                Arena::bytes_for<std::byte>(list.pieces * scalar_bytes) +
                Arena::bytes_for<Offset>(list.pieces));
  auto* first_piece = arena.take<std::int64_t>(list.places + 1);
  prefix_sums(exec, list.places, first_piece, pieces_of);
  list.first_piece = first_piece;
  list.piece_sums = arena.take<std::byte>(list.pieces * scalar_bytes);
  list.pieces_reached = arena.take<Offset>(list.pieces);
}

template <class Space, class Offset, class Ordinal>
std::int64_t all_products(const Space& exec, const RawPattern<Offset, Ordinal> a,
                          const Offset* b_row_map) {
  std::int64_t products = 0;
  Kokkos::parallel_reduce(
      "weft::masked::count_products", indices(exec, a.nnz),
      KOKKOS_LAMBDA(std::int64_t k, std::int64_t & sum) {
        sum += b_row_map[a.entries[k] + 1] - b_row_map[a.entries[k]];
      },
      products);
  return products;
}

template <class Space, class Offset, class Ordinal>
bool GpuPlanner<Space, Offset, Ordinal>::list_mask(const Space& exec, const Problem& problem,
                                                   bool may_filter) {
  const bool budgeted = places_.ledger().available() + places_.ledger().held() != ~std::size_t(0);
  if (budgeted) clear();
  operands_.rewind();
  places_.rewind();
  const auto copy = [&](const SortedRows<Space, Offset, Ordinal>& order) {
    return Copy{order, operands_.take<std::byte>(std::int64_t(order.pattern.nnz) * scalar_bytes_)};
  };
  const auto sort = [&](const Pattern& pattern, Arena& arena) {
    return SortedRows<Space, Offset, Ordinal>::make(exec, pattern, arena);
  };
  // One block each serves sorted operands; B's includes what its sort needs for a while.
  const bool with_starts = problem.b.num_cols <= std::int64_t(problem.b.nnz) + problem.m.nnz;
  const auto per_entry = 3 * sizeof(Ordinal) + 3 * sizeof(Offset) + std::size_t(scalar_bytes_);
  const auto per_place = 5 * sizeof(Offset) + std::size_t(scalar_bytes_);
  constexpr std::size_t padding = 32 * Arena::alignment;
  if (!budgeted) {
    operands_.try_reserve(problem.b.nnz * per_entry + padding +
                          (with_starts ? problem.b.num_cols * sizeof(Offset) : 0));
    places_.try_reserve(problem.m.nnz * per_place + padding);
  }

  const auto [a_sorted, b_sorted, m_sorted] = inspect(exec, problem, operands_);
  sorted_a = a_sorted ? std::optional<Copy>() : copy(sort(problem.a, operands_));
  sorted_b = b_sorted ? std::optional<Copy>() : copy(sort(problem.b, operands_));
  candidates = m_sorted ? problem.m : sort(problem.m, places_).pattern;
  const Pattern a = sorted_a ? sorted_a->order.pattern : problem.a;
  const Pattern b = sorted_b ? sorted_b->order.pattern : problem.b;
  auto* sources = operands_.take<Offset>(b.nnz);
  b_by_columns = copy({b, nullptr, sources});
  columns_ = by_columns(exec, b, with_starts, sources, operands_);

  const std::int64_t steps = list_pairs(exec, a.row_map, columns_, candidates, dots, places_);
  if (may_filter && steps >= tuning::least_filtered_steps &&
      steps > tuning::steps_per_product * all_products(exec, a, b.row_map)) {
    return false;
  }
  const std::int64_t lanes = steps / dots.places / tuning::steps_per_lane;
  dots.lane_bits = log2_of(int(std::clamp<std::int64_t>(lanes, 1, Team<Space>::width)));
  selection = places_.take<Offset>(dots.places + 1);
  cut_pieces(exec, dots, scalar_bytes_, places_);
  return true;
}

template <class Space, class Offset, class Ordinal>
void GpuPlanner<Space, Offset, Ordinal>::find_reached(const Space& exec, const Pattern& a) const {
  run_dots(exec, Dots<int, Offset, Ordinal, false>{
                     .list = dots, .a_entries = a_entries(a), .reached = selection});
}

/// The groups keep their width, so a plan adds in the same order as a single call.
template <class Space, class Offset, class Ordinal>
void GpuPlanner<Space, Offset, Ordinal>::list_result(const Space& exec, const Pattern& a,
                                                     const Pattern& c) {
  exec.fence();
  places_.rewind();
  list_pairs(exec, sorted_a ? sorted_a->order.pattern.row_map : a.row_map, columns_, c, dots,
             places_);
  cut_pieces(exec, dots, scalar_bytes_, places_);
}

/// Repeats in the mask write the same flag twice.
template <class Space, class Offset, class Ordinal>
void GpuPlanner<Space, Offset, Ordinal>::filter(const Space& exec, const Problem& problem,
                                                const Pattern& whole, Offset* room) {
  candidates = whole;
  selection = room;
  const Pattern m = problem.m;
  const Offset in_mask = problem.keep == Keep::mask ? 1 : 0;
  Kokkos::parallel_for(
      "weft::masked::flag_all", indices(exec, whole.nnz),
      KOKKOS_LAMBDA(std::int64_t k) { room[k] = 1 - in_mask; });
  Kokkos::parallel_for(
      "weft::masked::flag_mask", indices(exec, m.nnz), KOKKOS_LAMBDA(std::int64_t k) {
        const Ordinal row = range_holding(m.row_map + 1, m.num_rows, Offset(k));
        const Offset begin = whole.row_map[row];
        const Offset end = whole.row_map[row + 1];
        const Offset at = begin + count_below(whole.entries + begin, end - begin, m.entries[k]);
        if (at < end && whole.entries[at] == m.entries[k]) room[at] = in_mask;
      });
}

template <class Space, class Offset, class Ordinal>
void GpuPlanner<Space, Offset, Ordinal>::select(const Space& exec,
                                                Result<Offset, Ordinal>& c) const {
  const Pattern from = candidates;
  Offset* before = selection;
  prefix_sums(
      exec, from.nnz, before, KOKKOS_LAMBDA(std::int64_t k) { return before[k]; });
  Offset* row_map = c.allocate_row_map();
  Ordinal* entries = c.allocate_entries(read_back(exec, before + from.nnz));
  const std::int64_t offsets = std::int64_t(from.num_rows) + 1;
  Kokkos::parallel_for(
      "weft::masked::select", indices(exec, greater(offsets, from.nnz)),
      KOKKOS_LAMBDA(std::int64_t k) {
        if (k < offsets) row_map[k] = before[from.row_map[k]];
        if (k < from.nnz && before[k] != before[k + 1]) entries[before[k]] = from.entries[k];
      });
}

template <class Space, class Offset, class Ordinal>
void GpuPlanner<Space, Offset, Ordinal>::clear() noexcept {
  operands_.clear();
  places_.clear();
}

}  // namespace weft::detail::masked
