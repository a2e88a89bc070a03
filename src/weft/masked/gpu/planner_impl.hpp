// Chooses a method, orders the operands as it needs them, and selects C from the candidates.
#pragma once

#include <weft/core/radix_sort.hpp>
#include <weft/masked/gpu/complement_rows.hpp>
#include <weft/masked/gpu/planner.hpp>
#include <weft/operations/patterns.hpp>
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
                Arena::bytes_for<std::uint8_t>(list.pieces));
  auto* first_piece = arena.take<std::int64_t>(list.places + 1);
  prefix_sums(exec, list.places, first_piece, pieces_of);
  list.first_piece = first_piece;
  list.piece_sums = arena.take<std::byte>(list.pieces * scalar_bytes);
  list.pieces_reached = arena.take<std::uint8_t>(list.pieces);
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

/// Whether no row is too long for one warp to match.
template <class Space, class Offset, class Ordinal>
bool has_only_short_rows(const Space& exec, const gpu::Operands<Offset, Ordinal> operands) {
  std::int64_t long_rows = 0;
  Kokkos::parallel_reduce(
      "weft::masked::count_long_rows", indices(exec, operands.a.num_rows),
      KOKKOS_LAMBDA(std::int64_t row, std::int64_t & sum) {
        const Offset begin = operands.a.row_map[row];
        const Offset end = operands.a.row_map[row + 1];
        const bool is_long = end - begin > tuning::most_matched_segments;
        std::int64_t products = 0;
        for (Offset k = begin; !is_long && k < end; ++k)
          products += operands.lone_segment(k).length;
        sum += is_long || products > tuning::most_matched_products ? 1 : 0;
      },
      long_rows);
  return long_rows == 0;
}

template <class Space, class Offset, class Ordinal>
auto GpuPlanner<Space, Offset, Ordinal>::copy_of(const SortedRows<Space, Offset, Ordinal>& order)
    -> Copy {
  return {order, operands_.take<std::byte>(std::int64_t(order.pattern.nnz) * scalar_bytes_)};
}

template <class Space, class Offset, class Ordinal>
Method GpuPlanner<Space, Offset, Ordinal>::prepare(const Space& exec, const Problem& problem,
                                                   bool may_filter, Result<Offset, Ordinal>& c) {
  // Under a budget, the last plan's blocks must not be in the way of this one's.
  if (places_.ledger().has_budget()) clear();
  operands_.rewind();
  places_.rewind();
  using Sorted = SortedRows<Space, Offset, Ordinal>;
  const auto sort = [&](Pattern& pattern) {
    const Copy copy = copy_of(Sorted::make(exec, pattern, operands_));
    pattern = copy.order.pattern;
    return std::optional(copy);
  };
  const auto [a_sorted, b_sorted, m_sorted] = inspect(exec, problem);
  Problem sorted = problem;
  sorted_a.reset();
  sorted_b = b_sorted ? std::nullopt : sort(sorted.b);
  if (!m_sorted) sorted.m = Sorted::make(exec, problem.m, places_).pattern;
  const std::int64_t products = all_products(exec, sorted.a, sorted.b.row_map);
  if (problem.keep == Keep::complement) {
    return find_complement(exec, sorted, products, may_filter, c) ? Method::complement_tiles
                                                                  : Method::filter;
  }

  candidates = sorted.m;
  if (products <= tuning::matched_products_per_entry * sorted.b.nnz &&
      has_only_short_rows(exec, gpu::Operands<Offset, Ordinal>{sorted.a, sorted.b})) {
    tiles = cut_tiles(exec, sorted.a, candidates, tile_slots<Ordinal>(scalar_bytes_), places_);
    reached = operations::Flags::take(places_, candidates.nnz);
    return Method::mask_tiles;
  }
  if (!a_sorted) sorted_a = sort(sorted.a);
  return list_dots(exec, sorted.a, sorted.b, products, may_filter) ? Method::mask_dots
                                                                   : Method::filter;
}

template <class Space, class Offset, class Ordinal>
bool GpuPlanner<Space, Offset, Ordinal>::find_complement(const Space& exec, const Problem& problem,
                                                         std::int64_t products, bool may_filter,
                                                         Result<Offset, Ordinal>& c) {
  const int slots = tile_slots<Ordinal>(scalar_bytes_);
  ComplementRows<Space, Offset, Ordinal> rows(exec, problem, products, places_);
  if (may_filter && !rows.may_be_fast()) return false;
  Offset* row_map = c.allocate_row_map();
  if (!rows.survey(row_map, slots) && may_filter) return false;
  rows.write(row_map, c.allocate_entries(rows.count(row_map)));
  list_result(exec, Method::complement_tiles, problem.a, c.pattern());
  return true;
}

template <class Space, class Offset, class Ordinal>
bool GpuPlanner<Space, Offset, Ordinal>::list_dots(const Space& exec, const Pattern& a,
                                                   const Pattern& b, std::int64_t products,
                                                   bool may_filter) {
  // One block each serves B, with what its sort needs for a while, and the places.
  const bool with_starts = b.num_cols <= std::int64_t(b.nnz) + candidates.nnz;
  const auto per_entry = 3 * sizeof(Ordinal) + 3 * sizeof(Offset) + std::size_t(scalar_bytes_);
  const auto per_place = 4 * sizeof(Offset) + 2 + std::size_t(scalar_bytes_);
  constexpr std::size_t padding = 32 * Arena::alignment;
  if (!places_.ledger().has_budget()) {
    operands_.try_reserve(b.nnz * per_entry + padding +
                          (with_starts ? b.num_cols * sizeof(Offset) : 0));
    places_.try_reserve(candidates.nnz * per_place + padding);
  }
  auto* sources = operands_.take<Offset>(b.nnz);
  b_by_columns = copy_of({b, nullptr, sources});
  columns_ = by_columns(exec, b, with_starts, sources, operands_);

  const std::int64_t steps = list_pairs(exec, a.row_map, columns_, candidates, dots, places_);
  if (may_filter && steps >= tuning::least_filtered_steps &&
      steps > tuning::steps_per_product * products) {
    return false;
  }
  const std::int64_t lanes = steps / dots.places / tuning::steps_per_lane;
  dots.lane_bits = log2_of(int(std::clamp<std::int64_t>(lanes, 1, Team<Space>::width)));
  cut_pieces(exec, dots, scalar_bytes_, places_);
  reached = operations::Flags::take(places_, candidates.nnz);
  return true;
}

template <class Space, class Offset, class Ordinal>
void GpuPlanner<Space, Offset, Ordinal>::find_reached(const Space& exec, const Pattern& a) const {
  run_dots(exec, Dots<int, Offset, Ordinal, false>{
                     .list = dots, .a_entries = a_entries(a), .reached = reached.bytes});
}

/// The groups keep their width, so a plan adds in the same order as a single call.
template <class Space, class Offset, class Ordinal>
void GpuPlanner<Space, Offset, Ordinal>::list_result(const Space& exec, Method method,
                                                     const Pattern& a, const Pattern& c) {
  exec.fence();
  places_.rewind();
  if (method != Method::mask_dots) {
    tiles = cut_tiles(exec, a, c, tile_slots<Ordinal>(scalar_bytes_), places_);
    return;
  }
  list_pairs(exec, sorted_a ? sorted_a->order.pattern.row_map : a.row_map, columns_, c, dots,
             places_);
  cut_pieces(exec, dots, scalar_bytes_, places_);
}

/// Repeats in the mask change the same bit twice.
template <class Space, class Offset, class Ordinal>
void GpuPlanner<Space, Offset, Ordinal>::filter(const Space& exec, const Problem& problem,
                                                const Pattern& whole) {
  constexpr int bits = operations::Marks::word_bits;
  candidates = whole;
  const auto marks = operations::Marks::take(places_, divide_up<std::int64_t>(whole.nnz, bits));
  const Pattern m = problem.m;
  const bool complement = problem.keep == Keep::complement;
  Kokkos::parallel_for(
      "weft::masked::mark_all", indices(exec, marks.length + 1), KOKKOS_LAMBDA(std::int64_t word) {
        const std::int64_t marked =
            complement ? lesser(greater(whole.nnz - word * bits, 0), bits) : 0;
        marks.words[word] = std::uint32_t((std::uint64_t(1) << marked) - 1);
      });
  Kokkos::parallel_for(
      "weft::masked::mark_mask", indices(exec, m.nnz), KOKKOS_LAMBDA(std::int64_t k) {
        const Ordinal row = range_holding(m.row_map + 1, m.num_rows, Offset(k));
        const SortedRow<Offset, Ordinal> found(whole, row);
        const Offset at = found.find(m.entries[k]);
        if (!found.has(at, m.entries[k])) return;
        const std::uint32_t bit = std::uint32_t(1) << at % bits;
        if (complement) {
          Kokkos::atomic_and(marks.words + at / bits, ~bit);
        } else {
          Kokkos::atomic_or(marks.words + at / bits, bit);
        }
      });
  selection =
      operations::Patterns<typename Space::execution_space, Offset, Ordinal>{exec, places_}.count(
          marks);
}

template <class Space, class Offset, class Ordinal>
void GpuPlanner<Space, Offset, Ordinal>::select_reached(const Space& exec) {
  selection =
      operations::Patterns<typename Space::execution_space, Offset, Ordinal>{exec, places_}.count(
          reached);
}

template <class Space, class Offset, class Ordinal>
void GpuPlanner<Space, Offset, Ordinal>::write_selected(const Space& exec,
                                                        Result<Offset, Ordinal>& c) const {
  operations::rank_offsets(exec, selection, candidates, c.allocate_row_map());
  operations::move_marked(exec, selection, candidates.nnz, candidates.entries,
                          c.allocate_entries(selection.members));
}

template <class Space, class Offset, class Ordinal>
void GpuPlanner<Space, Offset, Ordinal>::clear() noexcept {
  operands_.clear();
  places_.clear();
}

}  // namespace weft::detail::masked
