// Sorts short rows by counting each entry's rank, and others with a radix sort; then merges
// repeats.
#pragma once

#include <weft/core/radix_sort.hpp>
#include <weft/core/sorted_rows.hpp>

namespace weft::detail {

/// Moves each entry to its rank in its row, `lanes` threads to a row. Ties keep their order.
template <class Offset, class Ordinal>
struct RankInRows {
  /// Comparing all pairs beats the passes of a radix sort up to about this length.
  static constexpr Offset longest_row = 512;
  enum Finding { too_long, repeats, findings };

  RawPattern<Offset, Ordinal> original;
  Offset* row_map;
  Ordinal* entries;
  Offset* sources;
  int* found;
  int lane_bits;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t thread) const {
    const std::int64_t row = thread >> lane_bits;
    const Offset begin = original.row_map[row];
    const Offset length = original.row_map[row + 1] - begin;
    if (thread == 0) row_map[0] = 0;
    if (thread == row << lane_bits) row_map[row + 1] = begin + length;
    if (length > lesser(longest_row, Offset(64) << lane_bits)) {
      found[too_long] = 1;
      return;
    }
    const Ordinal* columns = original.entries + begin;
    for (int own = int(thread - (row << lane_bits)); own < length; own += 1 << lane_bits) {
      const Ordinal column = columns[own];
      int smaller = 0;
      int equal_before = 0;
      for (int other = 0; other < int(length); ++other) {
        smaller += columns[other] < column ? 1 : 0;
        equal_before += columns[other] == column && other < own ? 1 : 0;
      }
      if (equal_before != 0) found[repeats] = 1;
      entries[begin + smaller + equal_before] = column;
      sources[begin + smaller + equal_before] = begin + own;
    }
  }
};

/// Sorts all entries by column and then, stably, by row.
template <class Space, class Offset, class Ordinal>
void radix_sort_rows(const Space& exec, const RawPattern<Offset, Ordinal> original,
                     Ordinal* entries, Offset* sources, Arena& arena) {
  const auto all = indices(exec, original.nnz);
  Kokkos::parallel_for(
      "weft::sort_rows_by_column", all, KOKKOS_LAMBDA(std::int64_t k) {
        entries[k] = original.entries[k];
        sources[k] = Offset(k);
      });
  radix_sort(exec, entries, sources, original.nnz, Ordinal(original.num_cols - 1), arena);
  Kokkos::parallel_for(
      "weft::sort_rows_by_row", all, KOKKOS_LAMBDA(std::int64_t k) {
        entries[k] = range_holding(original.row_map + 1, original.num_rows, sources[k]);
      });
  radix_sort(exec, entries, sources, original.nnz, Ordinal(original.num_rows - 1), arena);
  Kokkos::parallel_for(
      "weft::sort_rows_gather", all,
      KOKKOS_LAMBDA(std::int64_t k) { entries[k] = original.entries[sources[k]]; });
}

template <class Space, class Offset, class Ordinal>
void merge_repeats(const Space& exec, SortedRows<Space, Offset, Ordinal>& rows, Arena& arena) {
  const RawPattern<Offset, Ordinal> sorted = rows.pattern;
  const std::int64_t nnz = sorted.nnz;
  const std::int64_t offsets = std::int64_t(sorted.num_rows) + 1;
  arena.reserve(Arena::bytes_for<Offset>(offsets) + Arena::bytes_for<Ordinal>(nnz) +
                2 * Arena::bytes_for<Offset>(nnz + 1));
  auto* row_map = arena.take<Offset>(offsets);
  auto* entries = arena.take<Ordinal>(nnz);
  auto* first_source = arena.take<Offset>(nnz + 1);
  const Arena::Mark mark = arena.mark();
  auto* places = arena.take<Offset>(nnz + 1);

  Kokkos::parallel_for(
      "weft::mark_new_columns", indices(exec, nnz), KOKKOS_LAMBDA(std::int64_t k) {
        places[k] = k == 0 || sorted.entries[k] != sorted.entries[k - 1] ? 1 : 0;
      });
  Kokkos::parallel_for(
      "weft::mark_new_rows", indices(exec, sorted.num_rows), KOKKOS_LAMBDA(std::int64_t row) {
        if (sorted.row_map[row] < sorted.row_map[row + 1]) places[sorted.row_map[row]] = 1;
      });
  prefix_sums(
      exec, nnz, places, KOKKOS_LAMBDA(std::int64_t k) { return places[k]; });
  Kokkos::parallel_for(
      "weft::merge_repeats", indices(exec, std::max(nnz + 1, offsets)),
      KOKKOS_LAMBDA(std::int64_t k) {
        if (k < offsets) row_map[k] = places[sorted.row_map[k]];
        if (k == nnz) first_source[places[k]] = Offset(k);
        if (k < nnz && places[k] != places[k + 1]) {
          first_source[places[k]] = Offset(k);
          entries[places[k]] = sorted.entries[k];
        }
      });
  rows.pattern = {row_map, entries, sorted.num_rows, sorted.num_cols,
                  read_back(exec, places + nnz)};
  rows.first_source = first_source;
  arena.rewind(mark);
}

template <class Space, class Offset, class Ordinal>
SortedRows<Space, Offset, Ordinal> SortedRows<Space, Offset, Ordinal>::make(
    const Space& exec, const RawPattern<Offset, Ordinal>& original, Arena& arena) {
  using Rank = RankInRows<Offset, Ordinal>;
  using Findings = Kokkos::Array<int, Rank::findings>;
  const std::int64_t offsets = std::int64_t(original.num_rows) + 1;
  arena.reserve(Arena::bytes_for<Ordinal>(original.nnz) + Arena::bytes_for<Offset>(original.nnz) +
                Arena::bytes_for<Offset>(offsets) + Arena::bytes_for<int>(Rank::findings));
  auto* row_map = arena.take<Offset>(offsets);
  auto* entries = arena.take<Ordinal>(original.nnz);
  auto* sources = arena.take<Offset>(original.nnz);
  int* found = arena.take<int>(Rank::findings);

  int lane_bits = 0;
  while ((2 << lane_bits) <= Team<Space>::width &&
         (Offset(1) << lane_bits) < original.nnz / original.num_rows) {
    ++lane_bits;
  }
  fill_zero(exec, found, Rank::findings);
  Kokkos::parallel_for("weft::rank_in_rows",
                       indices(exec, std::int64_t(original.num_rows) << lane_bits),
                       Rank{original, row_map, entries, sources, found, lane_bits});
  const Findings findings = read_back(exec, reinterpret_cast<const Findings*>(found));
  if (findings[Rank::too_long] != 0) radix_sort_rows(exec, original, entries, sources, arena);

  SortedRows rows{original, nullptr, sources};
  rows.pattern.row_map = row_map;
  rows.pattern.entries = entries;
  if (findings[Rank::too_long] != 0 || findings[Rank::repeats] != 0) {
    merge_repeats(exec, rows, arena);
  }
  return rows;
}

}  // namespace weft::detail
