// Plans the rare rows that no single team should take, such as a dense row in a sparse matrix.
//
// Their products are listed and sorted by row and column with the whole device. The plan keeps, for
// each product in that order, its entries of A and B.
#pragma once

#include <weft/core/arrays.hpp>
#include <weft/core/sorted_rows.hpp>
#include <weft/spgemm/gpu/operands.hpp>
#include <weft/spgemm/gpu/row_classes.hpp>

namespace weft::detail::gpu {

template <class Offset, class Ordinal>
struct ExpandedRows {
  struct alignas(2 * sizeof(Offset)) Factors {
    Offset a, b;
  };

  const Ordinal* rows = nullptr;
  /// These rows of C, in the order of `rows`.
  RawPattern<Offset, Ordinal> pattern;
  /// Where each entry's products start; null if every entry has one.
  const Offset* first_product = nullptr;
  const Factors* factors = nullptr;
  std::int64_t products = 0;
  /// Room for one scalar for each tuning::sum_block products.
  void* block_sums = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION Offset products_before(std::int64_t entry) const {
    return first_product != nullptr ? first_product[entry] : Offset(entry);
  }
};

/// Finds a product's factors from its place among the rows' products, taken in stored order.
template <class Offset, class Ordinal>
struct ProductIndex {
  Operands<Offset, Ordinal> operands;
  const Ordinal* rows;
  Ordinal row_count;
  Offset segments;
  Offset* segments_before;
  Offset* products_before;

  KOKKOS_INLINE_FUNCTION Offset entry_of_a(Offset segment) const {
    const Ordinal r = range_holding(segments_before + 1, row_count, segment);
    return operands.a.row_map[rows[r]] + (segment - segments_before[r]);
  }

  KOKKOS_INLINE_FUNCTION typename ExpandedRows<Offset, Ordinal>::Factors factors(
      Offset product) const {
    const Offset segment = range_holding(products_before + 1, segments, product);
    const Offset k = entry_of_a(segment);
    return {k, operands.lone_segment(k).begin + (product - products_before[segment])};
  }
};

/// Also sets the rows' counts. Their products must number less than the largest int.
template <class Space, class Offset, class Ordinal>
ExpandedRows<Offset, Ordinal> expand_rows(const Space& exec, const MapJob<Offset, Ordinal> job,
                                          const ClassTotals& totals, int scalar_bytes,
                                          Arena& arena) {
  using Factors = typename ExpandedRows<Offset, Ordinal>::Factors;
  const std::int64_t products = totals.work;
  const std::int64_t sum_bytes = (products / tuning::sum_block + 1) * scalar_bytes;
  arena.reserve(Arena::bytes_for<Ordinal>(totals.rows) +
                2 * Arena::bytes_for<Offset>(totals.rows + 1) +
                Arena::bytes_for<Offset>(totals.segments + 1) +
                Arena::bytes_for<Factors>(products) + Arena::bytes_for<std::byte>(sum_bytes));
  auto* rows = arena.take<Ordinal>(totals.rows);
  auto* row_map = arena.take<Offset>(totals.rows + 1);
  const ProductIndex<Offset, Ordinal> index{job.operands,
                                            job.rows,
                                            Ordinal(totals.rows),
                                            Offset(totals.segments),
                                            arena.take<Offset>(totals.rows + 1),
                                            arena.take<Offset>(totals.segments + 1)};
  auto* factors = arena.take<Factors>(products);
  auto* block_sums = arena.take<std::byte>(sum_bytes);
  // The unsorted columns are dead by the time that the factors are written.
  auto* columns = reinterpret_cast<Ordinal*>(factors);

  prefix_sums(
      exec, totals.rows, index.segments_before, KOKKOS_LAMBDA(std::int64_t r) {
        return job.operands.a.row_map[job.rows[r] + 1] - job.operands.a.row_map[job.rows[r]];
      });
  prefix_sums(
      exec, totals.segments, index.products_before, KOKKOS_LAMBDA(std::int64_t segment) {
        const Offset k = index.entry_of_a(Offset(segment));
        return index.operands.lone_segment(k).length;
      });
  Kokkos::parallel_for(
      "weft::spgemm::expand_columns", indices(exec, products + 1), KOKKOS_LAMBDA(std::int64_t i) {
        if (i <= index.row_count) row_map[i] = index.products_before[index.segments_before[i]];
        if (i < products) columns[i] = index.operands.b.entries[index.factors(Offset(i)).b];
      });
  const auto sorted = SortedRows<Space, Offset, Ordinal>::make(
      exec, {row_map, columns, index.row_count, job.operands.b.num_cols, Offset(products)}, arena);

  const Offset* sources = sorted.sources;
  const Offset* sorted_row_map = sorted.pattern.row_map;
  Kokkos::parallel_for(
      "weft::spgemm::expand_factors", indices(exec, products), KOKKOS_LAMBDA(std::int64_t i) {
        factors[i] = index.factors(sources[i]);
        if (i >= index.row_count) return;
        rows[i] = job.rows[i];
        job.counts[rows[i]] = sorted_row_map[i + 1] - sorted_row_map[i];
      });
  return {rows, sorted.pattern, sorted.first_source, factors, products, block_sums};
}

}  // namespace weft::detail::gpu
