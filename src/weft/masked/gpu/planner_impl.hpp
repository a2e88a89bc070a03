// Orders A by rows and B by columns, lists the dot products, and selects C from the candidates.
#pragma once

#include <weft/core/radix_sort.hpp>
#include <weft/masked/gpu/complement_rows.hpp>
#include <weft/masked/gpu/planner.hpp>
#include <weft/operations/surveys.hpp>

#include <array>

namespace weft::detail::masked {

/// Whether the rows of A, of B and of the mask are sorted and free of repeats. Throws on a fault.
template <class Space, class Offset, class Ordinal>
std::array<bool, 3> inspect(const Space& exec, const MaskedProblem<Offset, Ordinal>& problem) {
  using operations::RowOrder;
  const std::array patterns{problem.a, problem.b, problem.m};
  std::array<bool, 3> sorted{};
  for (int p = 0; p < 3; ++p) {
    const auto like = std::find(patterns.begin(), patterns.end(), patterns[p]) - patterns.begin();
    if (like != p) {
      sorted[p] = sorted[like];
    } else if (patterns[p].nnz == 0) {
      PatternChecks<typename Space::execution_space, Offset, Ordinal>::validate(exec, problem.m,
                                                                                "M");
      sorted[p] = true;
    } else {
      const RowOrder order = operations::row_order(exec, patterns[p]);
      if (order == RowOrder::malformed) problem.reject(exec);
      sorted[p] = order == RowOrder::sorted;
    }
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
void GpuPlanner<Space, Offset, Ordinal>::restart() {
  if (is_budgeted(places_.ledger())) clear();
  operands_.rewind();
  places_.rewind();
}

template <class Space, class Offset, class Ordinal>
auto GpuPlanner<Space, Offset, Ordinal>::copy_of(const SortedRows<Space, Offset, Ordinal>& order)
    -> Copy {
  return {order, operands_.take<std::byte>(std::int64_t(order.pattern.nnz) * scalar_bytes_)};
}

template <class Space, class Offset, class Ordinal>
auto GpuPlanner<Space, Offset, Ordinal>::sort_operands(const Space& exec, Problem problem,
                                                       bool sorts_a) -> Problem {
  using Sorted = SortedRows<Space, Offset, Ordinal>;
  const auto [a_sorted, b_sorted, m_sorted] = inspect(exec, problem);
  const auto sort = [&](Pattern& pattern) {
    const Copy copy = copy_of(Sorted::make(exec, pattern, operands_));
    pattern = copy.order.pattern;
    return std::optional(copy);
  };
  sorted_a = a_sorted || !sorts_a ? std::nullopt : sort(problem.a);
  sorted_b = b_sorted ? std::nullopt : sort(problem.b);
  if (!m_sorted) problem.m = Sorted::make(exec, problem.m, places_).pattern;
  return problem;
}

template <class Space, class Offset, class Ordinal>
bool GpuPlanner<Space, Offset, Ordinal>::find_complement(const Space& exec, const Problem& problem,
                                                         bool may_filter,
                                                         Result<Offset, Ordinal>& c) {
  restart();
  const int slots = tile_slots<Ordinal>(scalar_bytes_);
  ComplementRows<Space, Offset, Ordinal> rows(exec, sort_operands(exec, problem, false), places_);
  Offset* row_map = c.allocate_row_map();
  if (!rows.survey(row_map, slots) && may_filter) return false;
  rows.write(row_map, c.allocate_entries(rows.count(row_map)));
  exec.fence();
  places_.rewind();
  tiles = cut_tiles(exec, problem.a, c.pattern(), slots, places_);
  return true;
}

template <class Space, class Offset, class Ordinal>
bool GpuPlanner<Space, Offset, Ordinal>::list_mask(const Space& exec, const Problem& problem,
                                                   bool may_filter) {
  restart();
  // One block each serves sorted operands; B's includes what its sort needs for a while.
  const bool with_starts = problem.b.num_cols <= std::int64_t(problem.b.nnz) + problem.m.nnz;
  const auto per_entry = 3 * sizeof(Ordinal) + 3 * sizeof(Offset) + std::size_t(scalar_bytes_);
  const auto per_place = 5 * sizeof(Offset) + std::size_t(scalar_bytes_);
  constexpr std::size_t padding = 32 * Arena::alignment;
  if (!is_budgeted(places_.ledger())) {
    operands_.try_reserve(problem.b.nnz * per_entry + padding +
                          (with_starts ? problem.b.num_cols * sizeof(Offset) : 0));
    places_.try_reserve(problem.m.nnz * per_place + padding);
  }

  const auto [a, b, m, keep] = sort_operands(exec, problem, true);
  candidates = m;
  auto* sources = operands_.take<Offset>(b.nnz);
  b_by_columns = copy_of({b, nullptr, sources});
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
                                                const Pattern& whole) {
  auto* room = places_.take<Offset>(std::int64_t(whole.nnz) + 1);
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
