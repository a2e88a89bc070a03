// The matrix I − ωD⁻¹A, which has A's pattern since A has its diagonal. Threads share out entries,
// so row lengths do not matter. Nothing here relies on A being valid; the product checks that.
#pragma once

#include <weft/core/operation.hpp>
#include <weft/core/pattern_checks_impl.hpp>
#include <weft/core/sorted_values.hpp>
#include <weft/transpose/tile_rows.hpp>

namespace weft::detail::smoothing {

/// A GPU thread searches a tile's few rows for its one entry; a host thread walks the whole tile.
inline constexpr int tile_bits = 7;

/// Calls visit(row, entry) for each entry.
template <class Space, class Offset, class Ordinal, class Visit>
void for_each_entry(const Space& exec, const char* label, const TileRows<Offset, Ordinal> rows,
                    const Visit visit) {
  constexpr std::int64_t run = runs_on_host<Space> ? 1 << tile_bits : 1;
  Kokkos::parallel_for(
      label, indices(exec, divide_up(std::int64_t(rows.pattern.nnz), run)),
      KOKKOS_LAMBDA(std::int64_t thread) {
        const auto& a = rows.pattern;
        auto k = Offset(thread * run);
        const auto end = Offset(lesser(k + run, a.nnz));
        const Ordinal last_row = rows.first_rows[(k >> tile_bits) + 1];
        for (Ordinal row = rows.row_of(k); k < end && row <= last_row; ++row) {
          for (const Offset row_end = lesser(a.row_map[row + 1], end); k < row_end; ++k) {
            visit(row, k);
          }
        }
      });
}

/// Lists all diagonal entries, for a valid pattern in which some row has several.
template <class Space, class Offset, class Ordinal>
void list_repeats(const Space& exec, const RawPattern<Offset, Ordinal> a,
                  SortedRows<Space, Offset, Ordinal>& diagonal, Arena& arena) {
  auto* places = arena.take<Offset>(std::int64_t(a.nnz) + 1);
  auto* first_source = arena.take<Offset>(std::int64_t(a.num_rows) + 1);
  prefix_sums(
      exec, a.nnz, places, KOKKOS_LAMBDA(std::int64_t k) {
        return a.row_map[a.entries[k]] <= k && k < a.row_map[a.entries[k] + 1] ? 1 : 0;
      });
  auto* sources = arena.take<Offset>(read_back(exec, places + a.nnz));
  Kokkos::parallel_for(
      "weft::smooth::list_diagonal", indices(exec, a.nnz), KOKKOS_LAMBDA(std::int64_t k) {
        if (k <= a.num_rows) first_source[k] = places[a.row_map[k]];
        if (places[k] != places[k + 1]) sources[places[k]] = Offset(k);
      });
  diagonal.first_source = first_source;
  diagonal.sources = sources;
}

/// Fills in `rows`, and returns the entries that make each row's diagonal value.
template <class Space, class Offset, class Ordinal>
SortedRows<Space, Offset, Ordinal> find_diagonal(const Space& exec,
                                                 const TileRows<Offset, Ordinal> rows,
                                                 Arena& arena) {
  const RawPattern<Offset, Ordinal> a = rows.pattern;
  const std::int64_t size = a.num_rows;
  // The last element stays negative unless some row has its diagonal twice.
  auto* sources = arena.take<Offset>(size + 1);
  Kokkos::parallel_for(
      "weft::smooth::prepare", indices(exec, greater(size + 1, rows.length())),
      KOKKOS_LAMBDA(std::int64_t i) {
        if (i <= size) sources[i] = -1;
        if (i < rows.length() && a.nnz > 0) rows(i);
      });
  for_each_entry(
      exec, "weft::smooth::find_diagonal", rows, KOKKOS_LAMBDA(Ordinal row, Offset k) {
        if (a.entries[k] != row) return;
        if (Kokkos::atomic_exchange(sources + row, k) >= 0) sources[size] = 0;
      });
  const std::int64_t odd = first_fault(
      exec, size + 1, KOKKOS_LAMBDA(std::int64_t i) { return (sources[i] < 0) == (i < size); });

  SortedRows<Space, Offset, Ordinal> diagonal{{.nnz = Offset(size)}, nullptr, sources};
  if (odd > size) return diagonal;
  PatternChecks<Space, Offset, Ordinal>::validate(exec, a, "A");
  if (odd < size) {
    throw Error(ErrorCode::invalid_argument, "row " + with_commas(odd) +
                                                 " of A has no diagonal entry; smoothing divides "
                                                 "by the diagonal, so store one that is not zero");
  }
  list_repeats(exec, a, diagonal, arena);
  return diagonal;
}

template <class Space, class Scalar>
void refuse_zeros(const Space& exec, const Scalar* diagonal, std::int64_t size) {
  const std::int64_t row = first_fault(
      exec, size, KOKKOS_LAMBDA(std::int64_t i) { return diagonal[i] == Scalar(); });
  if (row >= size) return;
  throw Error(ErrorCode::invalid_argument, "row " + with_commas(row) +
                                               " of A has zero on the diagonal; smoothing divides "
                                               "by the diagonal, so store one that is not zero");
}

/// Of a row's diagonal entries, the first takes the identity's one.
template <class Scalar, class Offset, class Ordinal>
struct ScaleEntry {
  const Scalar* a_values;
  const Scalar* diagonal;
  const Offset* first_source;
  const Offset* sources;
  Scalar omega;
  Scalar* values;

  KOKKOS_INLINE_FUNCTION void operator()(Ordinal row, Offset k) const {
    const bool first = k == sources[first_source != nullptr ? first_source[row] : row];
    values[k] = Scalar(first ? 1 : 0) - omega * (a_values[k] / diagonal[row]);
  }
};

template <class Space, class Scalar, class Offset, class Ordinal>
class Smoother {
 public:
  using Csr = RawCsr<Scalar, Offset, Ordinal>;

  explicit Smoother(MemoryLedger& ledger) : arena_(ledger, "weft::smooth::workspace") {}

  /// `a` is square. Throws if a row lacks its diagonal entry.
  void plan(const Space& exec, const RawPattern<Offset, Ordinal>& a) {
    if (a.num_rows == 0) return;
    rows_ = {a, tile_bits};
    arena_.rewind();
    arena_.reserve(Arena::bytes_for<Scalar>(a.nnz) + Arena::bytes_for<Scalar>(a.num_rows) +
                   Arena::bytes_for<Ordinal>(rows_.length()) +
                   Arena::bytes_for<Offset>(std::int64_t(a.num_rows) + 1));
    values_ = arena_.take<Scalar>(a.nnz);
    diagonal_ = arena_.take<Scalar>(a.num_rows);
    rows_.first_rows = arena_.take<Ordinal>(rows_.length());
    sources_ = find_diagonal(exec, rows_, arena_);
  }

  /// Only the check for zeros on the diagonal waits for the device.
  Csr fill(const Space& exec, const Csr& a, Scalar omega, bool checked) {
    if (a.pattern.num_rows == 0) return a;
    gather_sorted_values(exec, sources_, a.values, diagonal_);
    if (checked) refuse_zeros(exec, diagonal_, a.pattern.num_rows);
    rows_.pattern = a.pattern;
    for_each_entry(exec, "weft::smooth::scale", rows_,
                   ScaleEntry<Scalar, Offset, Ordinal>{a.values, diagonal_, sources_.first_source,
                                                       sources_.sources, omega, values_});
    return {a.pattern, values_};
  }

  void release() { arena_.clear(); }

 private:
  Arena arena_;
  TileRows<Offset, Ordinal> rows_;
  SortedRows<Space, Offset, Ordinal> sources_;
  Scalar* diagonal_ = nullptr;
  Scalar* values_ = nullptr;
};

}  // namespace weft::detail::smoothing
