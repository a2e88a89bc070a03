// Checking, sorting, selecting and copying patterns. The other steps have files of their own.
#pragma once

#include <weft/core/pattern_checks.hpp>
#include <weft/core/sorted_rows_impl.hpp>
#include <weft/operations/assemble_impl.hpp>
#include <weft/operations/blocks_impl.hpp>
#include <weft/operations/nth_smallest_impl.hpp>
#include <weft/operations/patterns.hpp>
#include <weft/operations/permute_impl.hpp>
#include <weft/operations/surveys.hpp>
#include <weft/operations/tuning.hpp>

#include <numeric>

namespace weft::detail::operations {

template <class Space, class T>
T* copy_array(const Space& exec, const T* from, std::int64_t length, T* to) {
  Kokkos::parallel_for(
      "weft::copy", indices(exec, length), KOKKOS_LAMBDA(std::int64_t i) { to[i] = from[i]; });
  return to;
}

template <class Space, class Offset, class Ordinal>
auto Patterns<Space, Offset, Ordinal>::with_offsets(Pattern a) const -> Pattern {
  if (a.row_map != nullptr) return a;
  auto* zeros = work.take<Offset>(std::int64_t(a.num_rows) + 1);
  fill_zero(exec, zeros, std::int64_t(a.num_rows) + 1);
  a.row_map = zeros;
  return a;
}

template <class Space, class Offset, class Ordinal>
TileRows<Offset, Ordinal> Patterns<Space, Offset, Ordinal>::tile_rows(const Pattern& a) const {
  TileRows<Offset, Ordinal> rows{a, tuning::gpu_tile_bits};
  rows.first_rows = work.take<Ordinal>(rows.length());
  Kokkos::parallel_for("weft::tile_rows", indices(exec, rows.length()), rows);
  return rows;
}

template <class Space, class Offset, class Ordinal>
Walk<Offset, Ordinal> Patterns<Space, Offset, Ordinal>::walk(const Pattern& a) const {
  using Walked = Walk<Offset, Ordinal>;
  Walked walk{{a, runs_on_host<Space> ? tuning::host_tile_bits : tuning::gpu_tile_bits}};
  if (a.nnz == 0 || a.num_rows == 0) {
    PatternChecks<typename Space::execution_space, Offset, Ordinal>::validate(exec, a, "A");
    return walk;
  }
  const std::int64_t tiles = walk.rows.length();
  work.reserve(Arena::bytes_for<int>(Walked::findings) + Arena::bytes_for<Ordinal>(tiles));
  walk.found = work.take<int>(Walked::findings);
  walk.rows.first_rows = work.take<Ordinal>(tiles);
  fill_zero(exec, walk.found, Walked::findings);
  Kokkos::parallel_for(
      "weft::survey_rows", indices(exec, greater(tiles, a.num_rows)),
      KOKKOS_LAMBDA(std::int64_t i) {
        if (i < tiles) walk.rows(i);
        const bool bad_ends = i == 0 && (a.row_map[0] != 0 || a.row_map[a.num_rows] != a.nnz);
        if (bad_ends || (i < a.num_rows && a.row_map[i + 1] < a.row_map[i])) {
          walk.found[Walked::bad_offset] = 1;
        }
      });
  return walk;
}

template <class Space, class Offset, class Ordinal>
[[noreturn]] void throw_malformed(const Space& exec, const RawPattern<Offset, Ordinal>& a) {
  PatternChecks<typename Space::execution_space, Offset, Ordinal>::validate(exec, a, "A");
  throw Error(ErrorCode::malformed_matrix, "A changed during the call; finish writing it first");
}

template <class Space, class Offset, class Ordinal>
bool Patterns<Space, Offset, Ordinal>::finish(const Walk<Offset, Ordinal>& walk) const {
  using Walked = Walk<Offset, Ordinal>;
  if (walk.found == nullptr) return true;
  const auto found =
      read_back(exec, reinterpret_cast<const Kokkos::Array<int, Walked::findings>*>(walk.found));
  if (found[Walked::bad_offset] == 0 && found[Walked::bad_column] == 0) {
    return found[Walked::unsorted] == 0;
  }
  throw_malformed(exec, walk.rows.pattern);
}

template <class Space, class Offset, class Ordinal>
bool Patterns<Space, Offset, Ordinal>::inspect(const Pattern& a) const {
  if (a.nnz == 0 || a.num_rows == 0) return finish(walk(a));
  const RowOrder order = row_order(exec, a);
  if (order == RowOrder::malformed) throw_malformed(exec, a);
  return order == RowOrder::sorted;
}

/// SortedRows::make for host threads, which sort long rows by comparison.
template <class Space, class Offset, class Ordinal>
SortedRows<Space, Offset, Ordinal> sort_on_host(const Space& exec,
                                                const RawPattern<Offset, Ordinal>& a, Arena& work) {
  using Rank = RankInRows<Offset, Ordinal>;
  constexpr Offset longest_ranked = 32;
  auto* row_map = work.take<Offset>(std::int64_t(a.num_rows) + 1);
  auto* entries = work.take<Ordinal>(a.nnz);
  auto* sources = work.take<Offset>(a.nnz);
  int found[Rank::findings] = {};
  const Rank rank{a, row_map, entries, sources, found, 0};
  const auto sort_row = [&](std::int64_t row) {
    const Offset begin = a.row_map[row];
    const Offset end = a.row_map[row + 1];
    if (end - begin <= longest_ranked) return rank(row);
    row_map[row + 1] = end;
    std::iota(sources + begin, sources + end, begin);
    std::sort(sources + begin, sources + end, [columns = a.entries](Offset j, Offset k) {
      return columns[j] != columns[k] ? columns[j] < columns[k] : j < k;
    });
    for (Offset k = begin; k < end; ++k) entries[k] = a.entries[sources[k]];
    if (std::adjacent_find(entries + begin, entries + end) != entries + end) {
      found[Rank::repeats] = 1;
    }
  };
  row_map[0] = 0;
  // A tile of entries has the rows that start in it, so threads get like shares of the entries.
  constexpr std::int64_t tile = 1 << tuning::host_tile_bits;
  Kokkos::parallel_for("weft::sort_rows", indices(exec, a.nnz / tile + 1), [&](std::int64_t t) {
    std::int64_t row = count_below(a.row_map, a.num_rows, Offset(t * tile));
    for (; row < a.num_rows && a.row_map[row] < (t + 1) * tile; ++row) sort_row(row);
  });
  SortedRows<Space, Offset, Ordinal> map{
      {row_map, entries, a.num_rows, a.num_cols, a.nnz}, nullptr, sources};
  if (found[Rank::repeats] != 0) merge_repeats(exec, map, work);
  return map;
}

template <class Space, class Offset, class Ordinal>
auto Patterns<Space, Offset, Ordinal>::sort(const Pattern& a, const Offset* origins) const -> Map {
  Map map;
  if constexpr (runs_on_host<Space>) {
    map = sort_on_host(exec, a, work);
  } else {
    map = Map::make(exec, a, work);
  }
  if (origins == nullptr) return map;
  auto* sources = const_cast<Offset*>(map.sources);
  Kokkos::parallel_for(
      "weft::compose_sources", indices(exec, a.nnz),
      KOKKOS_LAMBDA(std::int64_t k) { sources[k] = origins[sources[k]]; });
  return map;
}

template <class Space, class Offset, class Ordinal>
auto Patterns<Space, Offset, Ordinal>::sorted(const Pattern& a) const -> Map {
  return inspect(a) ? Map{a} : sort(a);
}

template <class Space, class Offset, class Ordinal>
Marks Patterns<Space, Offset, Ordinal>::count(Marks marks) const {
  const std::uint32_t* words = marks.words;
  prefix_sums(
      exec, marks.length, marks.ranks,
      KOKKOS_LAMBDA(std::int64_t word) { return count_bits(words[word]); });
  marks.members = read_back(exec, marks.ranks + marks.length);
  return marks;
}

template <class Space, class Offset, class Ordinal>
Marks Patterns<Space, Offset, Ordinal>::count(const Flags& flags) const {
  const Marks marks = Marks::take(work, divide_up(flags.count, Marks::word_bits));
  Kokkos::parallel_for(
      "weft::pack_flags", indices(exec, marks.length + 1), KOKKOS_LAMBDA(std::int64_t word) {
        marks.words[word] = word < marks.length ? flags.word(word) : 0;
      });
  return count(marks);
}

template <class Space, class Offset, class Ordinal>
const Offset* Patterns<Space, Offset, Ordinal>::select(const Pattern& a, const Flags& flags,
                                                       Result<Offset, Ordinal>& b) const {
  const Marks marks = count(flags);
  Offset* row_map = b.allocate_row_map();
  Ordinal* entries = fresh<Space>(b.allocate_entries(marks.members), marks.members);
  auto* picks = work.take<Offset>(marks.members);
  rank_offsets(exec, marks, a, row_map);
  for_each_marked(
      exec, "weft::select", marks, KOKKOS_LAMBDA(std::int64_t k, std::int64_t rank) {
        entries[rank] = a.entries[k];
        picks[rank] = Offset(k);
      });
  return picks;
}

template <class Space, class Offset, class Ordinal>
Ordinal* Patterns<Space, Offset, Ordinal>::start_like(const Pattern& a,
                                                      Result<Offset, Ordinal>& b) const {
  Offset* row_map = b.allocate_row_map();
  Ordinal* entries = fresh<Space>(b.allocate_entries(a.nnz), a.nnz);
  copy_array(exec, a.row_map, std::int64_t(a.num_rows) + 1, row_map);
  return entries;
}

template <class Space, class Offset, class Ordinal>
void Patterns<Space, Offset, Ordinal>::copy(const Pattern& a, Result<Offset, Ordinal>& b) const {
  copy_array(exec, a.entries, a.nnz, start_like(a, b));
}

template <class Space, class Offset, class Ordinal>
const Offset* Patterns<Space, Offset, Ordinal>::keep(const Offset* array, std::int64_t length,
                                                     Arena& arena) const {
  return array == nullptr ? nullptr : copy_array(exec, array, length, arena.take<Offset>(length));
}

}  // namespace weft::detail::operations
