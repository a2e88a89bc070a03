// Passes that check their operand in one launch. Each is a reduction, so its findings need no
// workspace, no clearing and no copy to the host.
#pragma once

#include <weft/core/arrays.hpp>
#include <weft/core/collectives.hpp>
#include <weft/operations/arguments.hpp>
#include <weft/operations/tuning.hpp>

namespace weft::detail::operations {

/// A thread takes a batch of positions that are a warp's width apart, so that the warp reads side
/// by side and has several loads in flight.
template <class Space>
struct Batches {
  static constexpr int step = Team<Space>::width;

  static std::int64_t threads(std::int64_t positions, int batch) {
    return divide_up(positions, std::int64_t(step) * batch) * step;
  }

  /// The chunks keep a reduction's warps aligned with the batches.
  static auto policy(const Space& exec, std::int64_t threads) {
    return decltype(indices(exec, 0))(exec, 0, threads, Kokkos::ChunkSize(step));
  }

  KOKKOS_FORCEINLINE_FUNCTION static std::int64_t first(std::int64_t thread, int batch) {
    const auto lane = thread & (step - 1);
    return (thread - lane) * batch + lane;
  }
};

/// Sums the columns that do not exceed the one stored before, less those that start a row: zero for
/// sorted rows without repeats. No entry needs to know its row. A fault outweighs any such count.
template <class Space, class Offset, class Ordinal>
struct CountDescents {
  static constexpr int batch =
      Batches<Space>::step == 1 ? 1 << tuning::host_tile_bits : tuning::batch;
  static constexpr double fault = 0x1p62;

  RawPattern<Offset, Ordinal> a;
  /// Spread evenly, since a reduction gives each team a fixed range.
  int rows_per_warp;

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

enum class RowOrder { sorted, unsorted, malformed };

/// `a` has rows and entries. Any content is safe.
template <class Space, class Offset, class Ordinal>
RowOrder row_order(const Space& exec, const RawPattern<Offset, Ordinal>& a) {
  using Count = CountDescents<Space, Offset, Ordinal>;
  const std::int64_t threads =
      Batches<Space>::threads(greater<std::int64_t>(a.nnz, a.num_rows), Count::batch);
  const auto rows_per_warp = divide_up<std::int64_t>(a.num_rows, threads / Batches<Space>::step);
  double sum = 0;
  Kokkos::parallel_reduce("weft::inspect", Batches<Space>::policy(exec, threads),
                          Count{a, int(rows_per_warp)}, sum);
  if (sum > Count::fault / 2) return RowOrder::malformed;
  return sum == 0 ? RowOrder::sorted : RowOrder::unsorted;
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

  struct Triplet {
    Ordinal row, column, row_before, column_before;
    Scalar value;
  };

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t thread, unsigned& found) const {
    constexpr int step = Batches<Space>::step;
    const std::int64_t first = Batches<Space>::first(thread, tuning::batch);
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
    for (int j = 0; j < tuning::batch; ++j) {
      const std::int64_t k = first + std::int64_t(j) * step;
      if (k >= a.rows.nnz) return;
      survey(batch[j], Offset(k), found);
      if (!copies) continue;
      entries[k] = batch[j].column;
      values[k] = batch[j].value;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void survey(const Triplet& t, Offset k, unsigned& found) const {
    if (is_outside(a, t.row, t.column)) found |= malformed;
    if (t.row < t.row_before) found |= ungrouped;
    if (t.row == t.row_before && t.column <= t.column_before) found |= unsorted;
    if ((found & (malformed | ungrouped | long_gap)) != 0) return;
    start_rows(greater(t.row_before, -1), t.row, k, found);
    if (k == a.rows.nnz - 1) start_rows(t.row, a.rows.num_rows, a.rows.nnz, found);
  }

  /// The rows after `before`, through `last`, start at `offset`.
  KOKKOS_FORCEINLINE_FUNCTION void start_rows(Ordinal before, Ordinal last, Offset offset,
                                              unsigned& found) const {
    if (last - tuning::longest_gap > before) {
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
  Kokkos::parallel_reduce(
      "weft::to_csr::copy",
      Batches<Space>::policy(exec, Batches<Space>::threads(a.rows.nnz, tuning::batch)),
      CopyTriplets<Space, Scalar, Offset, Ordinal>{{}, a, from, row_map, entries, values},
      Kokkos::BOr<unsigned, Kokkos::HostSpace>(found));
  return found;
}

}  // namespace weft::detail::operations
