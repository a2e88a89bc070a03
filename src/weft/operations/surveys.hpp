// Passes that check their operand in one launch. Each is a reduction, so its findings need no
// workspace, no clearing and no copy to the host.
#pragma once

#include <weft/operations/arguments.hpp>
#include <weft/operations/batches.hpp>
#include <weft/transpose/tile_rows.hpp>

namespace weft::detail::operations {

enum class RowOrder { sorted, unsorted, malformed };

/// Sums the columns that do not exceed the one stored before, less those that start a row: zero for
/// sorted rows without repeats. No entry needs to know its row. A fault outweighs any such count.
template <class Space, class Offset, class Ordinal>
struct CountDescents {
  static constexpr int batch =
      Batches<Space>::step == 1 ? 1 << tuning::host_tile_bits : tuning::batch;
  static constexpr double fault = 0x1p62;

  RawPattern<Offset, Ordinal> a;
  std::int64_t batches;
  int rows_per_warp;

  explicit CountDescents(const RawPattern<Offset, Ordinal>& pattern)
      : a(pattern),
        batches(Batches<Space>::count(greater<std::int64_t>(a.nnz, a.num_rows), batch)),
        rows_per_warp(int(divide_up<std::int64_t>(a.num_rows, batches / Batches<Space>::step))) {}

  /// Launches `body`, which is this or calls it.
  template <class Body>
  RowOrder run(const Space& exec, const char* label, const Body& body) const {
    double sum = 0;
    Batches<Space>::template reduce<double>(exec, label, batches, body, sum);
    if (sum > fault / 2) return RowOrder::malformed;
    return sum == 0 ? RowOrder::sorted : RowOrder::unsorted;
  }

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t thread, double& sum) const {
    constexpr int step = Batches<Space>::step;
    int descents = 0;
    bool faulty = thread == 0 && (a.row_map[0] != 0 || a.row_map[a.num_rows] != a.nnz);
    const std::int64_t first = Batches<Space>::first(thread, batch);
    const int length = step == 1 ? int(lesser(greater(a.nnz - first, 0), batch)) : batch;
    for (int j = 0; j < length; ++j) {
      const std::int64_t place = first + std::int64_t(j) * step;
      const std::int64_t k = place < a.nnz ? place : 0;
      const Ordinal column = a.entries[k];
      const Ordinal before = a.entries[greater(k - 1, 0)];
      faulty |= column < 0 || column >= a.num_cols;
      descents += k > 0 && before >= column ? 1 : 0;
    }
    const std::int64_t first_row = thread / step * rows_per_warp;
    const std::int64_t end_row = lesser(first_row + rows_per_warp, a.num_rows);
    for (std::int64_t row = first_row + thread % step; row < end_row; row += step) {
      const Offset begin = a.row_map[row];
      const Offset end = a.row_map[row + 1];
      faulty |= end < begin;
      if (begin > 0 && begin < end && begin < a.nnz) {
        descents -= a.entries[begin - 1] >= a.entries[begin] ? 1 : 0;
      }
    }
    sum += faulty ? fault : descents;
  }
};

/// `a` has rows and entries. Any content is safe.
template <class Space, class Offset, class Ordinal>
RowOrder row_order(const Space& exec, const RawPattern<Offset, Ordinal>& a) {
  const CountDescents<Space, Offset, Ordinal> count(a);
  return count.run(exec, "weft::inspect", count);
}

/// Copies entries to triplets on a GPU while it checks them. Any content is safe.
template <class Space, class Scalar, class Offset, class Ordinal>
struct ListTriplets {
  CountDescents<Space, Offset, Ordinal> count;
  TileRows<Offset, Ordinal> tiles;
  const Scalar* from;
  Ordinal* rows;
  Ordinal* columns;
  Scalar* values;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t thread, double& sum) const {
    constexpr int step = Batches<Space>::step;
    const std::int64_t first = Batches<Space>::first(thread);
    const auto at = [&](int j) {
      return Offset(lesser(first + std::int64_t(j) * step, count.a.nnz - 1));
    };
    Scalar value[tuning::batch];
    Ordinal column[tuning::batch];
    Ordinal row[tuning::batch];
    Ordinal span[tuning::batch];
    WEFT_UNROLL
    for (int j = 0; j < tuning::batch; ++j) {
      value[j] = from[at(j)];
      column[j] = count.a.entries[at(j)];
      const Ordinal* bounds = tiles.first_rows + (at(j) >> tiles.bits);
      row[j] = bounds[0];
      span[j] = greater(bounds[1] - bounds[0], 0);
    }
    // The searches of TileRows::row_of, in step, so that they wait for memory together.
    for (bool searching = true; searching;) {
      searching = false;
      WEFT_UNROLL
      for (int j = 0; j < tuning::batch; ++j) {
        const Ordinal half = span[j] / 2;
        const bool right = (count.a.row_map[row[j] + half + 1] <= at(j)) & (span[j] > 0);
        row[j] += right ? half + 1 : 0;
        span[j] = right ? span[j] - half - 1 : half;
        searching |= span[j] > 0;
      }
    }
    count(thread, sum);
    WEFT_UNROLL
    for (int j = 0; j < tuning::batch; ++j) {
      const std::int64_t k = first + std::int64_t(j) * step;
      if (k >= count.a.nnz) return;
      rows[k] = row[j];
      columns[k] = column[j];
      values[k] = value[j];
    }
  }
};

/// False unless the matrix is valid, sorted and free of repeats.
template <class Space, class Scalar, class Offset, class Ordinal>
bool list_triplets(const Space& exec, const TileRows<Offset, Ordinal>& tiles, const Scalar* from,
                   Ordinal* rows, Ordinal* columns, Scalar* values) {
  using Count = CountDescents<Space, Offset, Ordinal>;
  static_assert(Count::batch == tuning::batch);
  const ListTriplets<Space, Scalar, Offset, Ordinal> list{
      Count(tiles.pattern), tiles, from, rows, columns, values};
  return list.count.run(exec, "weft::to_coo", list) == RowOrder::sorted;
}

/// The bits of what copy_triplets finds.
struct TripletFindings {
  enum : unsigned { malformed = 1, ungrouped = 2, unsorted = 4, long_gap = 8 };
};

template <class Offset, class Ordinal>
KOKKOS_FORCEINLINE_FUNCTION bool is_outside(const RawTriplets<Offset, Ordinal>& a, Ordinal row,
                                            Ordinal column) {
  return row < 0 || row >= a.rows.num_rows || column < 0 || column >= a.rows.num_cols;
}

template <class Space, class Scalar, class Offset, class Ordinal>
struct CopyTriplets : TripletFindings {
  RawTriplets<Offset, Ordinal> a;
  const Scalar* from;
  Offset* row_map;
  Ordinal* entries;
  Scalar* values;
  int longest_gap = a.rows.nnz / tuning::full_row >= a.rows.num_rows ? tuning::longest_rare_gap
                                                                     : tuning::longest_gap;

  struct Triplet {
    Ordinal row, column, row_before, column_before;
    Scalar value;
  };

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t thread, unsigned& found) const {
    constexpr int step = Batches<Space>::step;
    const std::int64_t first = Batches<Space>::first(thread);
    // A thread that has met disorder only goes on checking.
    const bool copies = (found & (ungrouped | unsorted)) == 0;
    Triplet batch[tuning::batch];
    WEFT_UNROLL
    for (int j = 0; j < tuning::batch; ++j) {
      const std::int64_t k = lesser(first + std::int64_t(j) * step, a.rows.nnz - 1);
      batch[j] = {a.rows.entries[k], a.columns.entries[k], k > 0 ? a.rows.entries[k - 1] : -1,
                  k > 0 ? a.columns.entries[k - 1] : -1, copies ? from[k] : Scalar()};
    }
    WEFT_UNROLL
    for (const Triplet& t : batch) {
      if (is_outside(a, t.row, t.column)) found |= malformed;
      if (t.row < t.row_before) found |= ungrouped;
      if (t.row == t.row_before && t.column <= t.column_before) found |= unsorted;
    }
    WEFT_UNROLL
    for (int j = 0; j < tuning::batch; ++j) {
      const std::int64_t k = first + std::int64_t(j) * step;
      if (k >= a.rows.nnz) return;
      const Triplet& t = batch[j];
      if (copies) {
        entries[k] = t.column;
        values[k] = t.value;
      }
      if ((found & (malformed | ungrouped | long_gap)) != 0) continue;
      start_rows(greater(t.row_before, -1), t.row, Offset(k), found);
      if (k == a.rows.nnz - 1) start_rows(t.row, a.rows.num_rows, a.rows.nnz, found);
    }
  }

  /// The rows after `before`, through `last`, start at `offset`.
  KOKKOS_FORCEINLINE_FUNCTION void start_rows(Ordinal before, Ordinal last, Offset offset,
                                              unsigned& found) const {
    if (last - longest_gap > before) {
      found |= long_gap;
      return;
    }
    WEFT_KEEP_ROLLED
    for (Ordinal row = before; row < last; ++row) row_map[row + 1] = offset;
  }
};

/// Checks triplets, of which there are some, and writes them as the CSR matrix that they are if it
/// finds nothing. The offsets are right as well if it finds only `unsorted`, and the other arrays
/// if it finds only `long_gap`.
template <class Space, class Scalar, class Offset, class Ordinal>
unsigned copy_triplets(const Space& exec, const RawTriplets<Offset, Ordinal>& a, const Scalar* from,
                       Offset* row_map, Ordinal* entries, Scalar* values) {
  unsigned found = 0;
  Batches<Space>::template reduce<unsigned>(
      exec, "weft::to_csr::copy", Batches<Space>::count(a.rows.nnz),
      CopyTriplets<Space, Scalar, Offset, Ordinal>{{}, a, from, row_map, entries, values},
      Kokkos::BOr<unsigned, Kokkos::HostSpace>(found));
  return found;
}

}  // namespace weft::detail::operations
