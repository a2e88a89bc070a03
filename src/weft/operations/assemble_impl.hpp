// From triplets to a source map, once copy_triplets has found how far they are in order. If need be
// they are grouped by row, stably, so that repeats add in their stored order, and sorted.
#pragma once

#include <weft/core/pattern_checks_impl.hpp>
#include <weft/core/radix_sort.hpp>
#include <weft/core/space_workers.hpp>
#include <weft/operations/patterns.hpp>
#include <weft/operations/surveys.hpp>
#include <weft/transpose/host_scatter.hpp>

namespace weft::detail::operations {

template <class Offset, class Ordinal>
struct IsOutside {
  RawTriplets<Offset, Ordinal> a;

  KOKKOS_INLINE_FUNCTION bool operator()(std::int64_t k) const {
    return is_outside(a, a.rows.entries[k], a.columns.entries[k]);
  }
};

template <class Space, class Offset, class Ordinal>
[[noreturn]] void throw_bad_triplet(const Space& exec, const RawTriplets<Offset, Ordinal>& a) {
  const std::int64_t first =
      first_fault<typename Space::execution_space>(exec, a.rows.nnz, IsOutside<Offset, Ordinal>{a});
  const std::int64_t k = lesser(first, a.rows.nnz - 1);
  throw Error(ErrorCode::malformed_matrix,
              "A is not valid COO: triplet " + with_commas(k) + " has row " +
                  with_commas(read_back(exec, a.rows.entries + k)) + " and column " +
                  with_commas(read_back(exec, a.columns.entries + k)) +
                  "; indices count from 0 and A is " +
                  shape_text(a.rows.num_rows, a.rows.num_cols));
}

template <class Space, class Offset, class Ordinal>
void search_offsets(const Space& exec, const Ordinal* sorted_rows, Offset count, Ordinal num_rows,
                    Offset* row_map) {
  Kokkos::parallel_for(
      "weft::to_csr::offsets", indices(exec, std::int64_t(num_rows) + 1),
      KOKKOS_LAMBDA(std::int64_t row) {
        row_map[row] = count_below(sorted_rows, count, Ordinal(row));
      });
}

/// Lists the triplets' positions row by row. `scratch` has room for an index of each.
template <class Space, class Offset, class Ordinal>
void group_on_gpu(const Space& exec, const RawPattern<Offset, Ordinal>& rows, Offset* row_map,
                  Offset* origins, Ordinal* scratch, Arena& work) {
  Kokkos::parallel_for(
      "weft::to_csr::list", indices(exec, rows.nnz), KOKKOS_LAMBDA(std::int64_t k) {
        scratch[k] = rows.entries[k];
        origins[k] = Offset(k);
      });
  radix_sort(exec, scratch, origins, rows.nnz, Ordinal(rows.num_rows - 1), work);
  search_offsets(exec, scratch, rows.nnz, rows.num_rows, row_map);
}

/// The same, by transposing a matrix whose one row has the row indices for columns.
template <class Space, class Offset, class Ordinal>
void group_on_host(const Space& exec, const RawPattern<Offset, Ordinal>& rows, Offset* row_map,
                   Offset* origins, Ordinal* scratch, Arena& work) {
  const Offset ends[] = {0, rows.nnz};
  const Arena::Mark mark = work.mark();
  transposition::HostScatter<Offset, Ordinal>::run(
      SpaceWorkers<Space>(exec), {ends, rows.entries, 1, rows.num_rows, rows.nnz},
      {row_map, scratch, origins, nullptr, sizeof(Offset)}, work);
  work.rewind(mark);
}

template <class Space, class Offset, class Ordinal>
auto Patterns<Space, Offset, Ordinal>::assemble(const RawTriplets<Offset, Ordinal>& a,
                                                unsigned found, Offset* row_map) const -> Map {
  if ((found & TripletFindings::malformed) != 0) throw_bad_triplet(exec, a);
  Pattern b = a.columns;
  b.row_map = row_map;
  if ((found & TripletFindings::ungrouped) == 0) {
    if ((found & TripletFindings::long_gap) != 0) {
      search_offsets(exec, a.rows.entries, b.nnz, b.num_rows, row_map);
    }
    return (found & TripletFindings::unsorted) == 0 ? Map{b} : sort(b);
  }

  work.reserve(Arena::bytes_for<Ordinal>(b.nnz) + Arena::bytes_for<Offset>(b.nnz));
  auto* entries = work.take<Ordinal>(b.nnz);
  auto* origins = work.take<Offset>(b.nnz);
  if constexpr (runs_on_host<Space>) {
    group_on_host(exec, a.rows, row_map, origins, entries, work);
  } else {
    group_on_gpu(exec, a.rows, row_map, origins, entries, work);
  }
  const Ordinal* columns = b.entries;
  Kokkos::parallel_for(
      "weft::to_csr::columns", indices(exec, b.nnz),
      KOKKOS_LAMBDA(std::int64_t k) { entries[k] = columns[origins[k]]; });
  b.entries = entries;
  return sort(b, origins);
}

}  // namespace weft::detail::operations
