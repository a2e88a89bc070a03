// Turns a file's triplets into CSR with sorted rows and no repeats.
//
// A stable counting sort by row: each part of the file counts its entries in every row, which gives
// it a place of its own in that row, so no atomics are needed and a row keeps the file's order. For
// a file ordered by rows or by columns that is already sorted. Other rows are sorted afterwards,
// and their repeats add in the file's order, whatever the number of parts.
#pragma once

#include <weft/core/result.hpp>
#include <weft/io/listing.hpp>

#include <memory>
#include <numeric>

namespace weft::detail {

template <class Scalar, class Offset, class Ordinal>
class Assembly {
  using Symmetry = MatrixMarketHeader::Symmetry;

 public:
  /// `storage` gives host memory.
  Assembly(const Executor& executor, const Listing<Scalar, Ordinal>& listing,
           const MatrixMarketHeader& header, bool transposed, ResultStorage& storage)
      : executor_(executor),
        listing_(listing),
        symmetry_(header.symmetry),
        transposed_(transposed),
        num_rows_(transposed ? header.num_cols : header.num_rows),
        // Each part has a counter for every row; together they stay within two for each entry.
        num_parts_(int(std::clamp<std::int64_t>(2 * header.max_nnz() / (num_rows_ + 1), 1,
                                                executor.tasks_for(header.listed_entries)))),
        num_ranges_(executor.tasks_for(std::max(num_rows_, header.listed_entries),
                                       io_tuning::row_ranges_per_thread)),
        result_(storage, Ordinal(num_rows_),
                Ordinal(transposed ? header.num_rows : header.num_cols)) {}

  void run() {
    row_map_ = prefer_huge_pages(result_.allocate_row_map(), num_rows_);
    row_map_[0] = 0;
    count_rows();
    const std::vector<std::int64_t> starts = range_starts("weft::sum_counts", &Assembly::counted);
    allocate(starts.back());
    scatter(starts);
    const std::vector<std::int64_t> kept = range_starts("weft::sort_rows", &Assembly::sort_rows);
    if (kept.back() == starts.back()) return;
    if (symmetry_ != Symmetry::general) listing_.refuse_mirrored_pairs();
    close_gaps(starts, kept);
  }

 private:
  /// Marks the places that merged repeats have left at the end of their row.
  static constexpr Ordinal gap = -1;

  void allocate(std::int64_t nnz) {
    entries_ = prefer_huge_pages(result_.allocate_entries(nnz), nnz);
    values_ = prefer_huge_pages(result_.template allocate_values<Scalar>(), nnz);
  }

  std::int64_t first_row(int range) const {
    return std::min((num_rows_ / num_ranges_ + 1) * range, num_rows_);
  }

  /// The running sum of what `size` returns for each range of rows.
  std::vector<std::int64_t> range_starts(const char* label, std::int64_t (Assembly::*size)(int)) {
    std::vector<std::int64_t> starts(std::size_t(num_ranges_) + 1);
    executor_.run(label, num_ranges_,
                  [&](int range) { starts[std::size_t(range) + 1] = (this->*size)(range); });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    return starts;
  }

  /// The last part counts in the row map itself: its cursor ends where the next row starts.
  Offset* cursors(int part) const {
    return part == num_parts_ - 1 ? row_map_ + 1 : other_cursors_.get() + part * num_rows_;
  }

  Scalar mirrored(const Scalar& value) const {
    if constexpr (ScalarParts<Scalar>::is_complex) {
      if (symmetry_ == Symmetry::hermitian) return Kokkos::conj(value);
    }
    return symmetry_ == Symmetry::skew_symmetric ? -value : value;
  }

  template <class Visit>
  void for_each_entry(int part, Visit visit) const {
    const auto& blocks = listing_.blocks();
    const auto first_block = [&](int p) {
      return blocks.size() * std::size_t(p) / std::size_t(num_parts_);
    };
    const bool swap = transposed_;
    const bool mirror = symmetry_ != Symmetry::general;
    for (std::size_t b = first_block(part); b < first_block(part + 1); ++b) {
      for (const auto& entry : blocks[b].triplets) {
        const Ordinal i = swap ? entry.col : entry.row;
        const Ordinal j = swap ? entry.row : entry.col;
        visit(i, j, entry.value);
        if (mirror && i != j) visit(j, i, mirrored(entry.value));
      }
    }
  }

  void count_rows() {
    other_cursors_.reset(new Offset[std::size_t((num_parts_ - 1) * num_rows_)]);
    executor_.run("weft::count_rows", num_parts_, [&](int part) {
      Offset* const counts = cursors(part);
      std::fill_n(counts, num_rows_, 0);
      for_each_entry(part, [counts](Ordinal row, Ordinal, const Scalar&) { ++counts[row]; });
    });
  }

  std::int64_t counted(int range) {
    std::int64_t sum = 0;
    for (int part = 0; part < num_parts_; ++part) {
      sum = std::accumulate(cursors(part) + first_row(range), cursors(part) + first_row(range + 1),
                            sum);
    }
    return sum;
  }

  void scatter(const std::vector<std::int64_t>& starts) {
    executor_.run("weft::place_rows", num_ranges_, [&](int range) {
      auto next = Offset(starts[std::size_t(range)]);
      for (std::int64_t row = first_row(range), end = first_row(range + 1); row < end; ++row) {
        for (int part = 0; part < num_parts_; ++part)
          next += std::exchange(cursors(part)[row], next);
      }
    });
    executor_.run("weft::scatter_entries", num_parts_, [&](int part) {
      for_each_entry(part, [next = cursors(part), entries = entries_, values = values_](
                               Ordinal row, Ordinal col, const Scalar& value) {
        const Offset k = next[row]++;
        entries[k] = col;
        values[k] = value;
      });
    });
    other_cursors_.reset();
  }

  /// Returns how many entries the range keeps.
  std::int64_t sort_rows(int range) {
    std::vector<std::pair<Ordinal, Offset>> order;
    std::vector<Scalar> unsorted;
    std::int64_t kept = 0;
    for (std::int64_t row = first_row(range), end = first_row(range + 1); row < end; ++row) {
      Ordinal* const cols = entries_ + row_map_[row];
      Scalar* const values = values_ + row_map_[row];
      const Offset length = row_map_[row + 1] - row_map_[row];
      if (std::adjacent_find(cols, cols + length, std::greater_equal<>()) == cols + length) {
        kept += length;
        continue;
      }
      order.clear();
      for (Offset k = 0; k < length; ++k) order.emplace_back(cols[k], k);
      std::sort(order.begin(), order.end());
      unsorted.assign(values, values + length);
      Offset count = 0;
      for (const auto& [col, source] : order) {
        if (count > 0 && cols[count - 1] == col) {
          values[count - 1] += unsorted[std::size_t(source)];
        } else {
          cols[count] = col;
          values[count++] = unsorted[std::size_t(source)];
        }
      }
      std::fill(cols + count, cols + length, gap);
      kept += count;
    }
    return kept;
  }

  /// Moves the entries into arrays of their final length, by way of a copy, since the storage
  /// drops an array when it gives its replacement.
  void close_gaps(const std::vector<std::int64_t>& starts, const std::vector<std::int64_t>& kept) {
    const std::unique_ptr<Ordinal[]> entries(new Ordinal[std::size_t(kept.back())]);
    const std::unique_ptr<Scalar[]> values(new Scalar[std::size_t(kept.back())]);
    executor_.run("weft::close_gaps", num_ranges_, [&](int range) {
      auto from = std::size_t(starts[std::size_t(range)]);
      auto to = std::size_t(kept[std::size_t(range)]);
      for (std::int64_t row = first_row(range), end = first_row(range + 1); row < end; ++row) {
        for (; from < std::size_t(row_map_[row + 1]); ++from) {
          if (entries_[from] == gap) continue;
          entries[to] = entries_[from];
          values[to++] = values_[from];
        }
        row_map_[row + 1] = Offset(to);
      }
    });
    allocate(kept.back());
    executor_.run("weft::copy_entries", num_ranges_, [&](int range) {
      const std::int64_t begin = kept[std::size_t(range)];
      const std::int64_t end = kept[std::size_t(range) + 1];
      std::copy(entries.get() + begin, entries.get() + end, entries_ + begin);
      std::copy(values.get() + begin, values.get() + end, values_ + begin);
    });
  }

  const Executor& executor_;
  const Listing<Scalar, Ordinal>& listing_;
  Symmetry symmetry_;
  bool transposed_;
  std::int64_t num_rows_;
  int num_parts_;
  int num_ranges_;
  Result<Offset, Ordinal> result_;
  std::unique_ptr<Offset[]> other_cursors_;
  Offset* row_map_ = nullptr;
  Ordinal* entries_ = nullptr;
  Scalar* values_ = nullptr;
};

}  // namespace weft::detail
