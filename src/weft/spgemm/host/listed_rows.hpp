// Rows with few entries where there are no masks: without AVX-512, or with an unsorted B. The
// columns of a row's products are copied side by side, and a small table of stamps lists each once.
// A column's slot is the number of listed ones below it, which vectors count. No branch depends on
// a column, and a row of B needs no loop of its own.
#pragma once

#include <weft/spgemm/host/prefetch.hpp>

#include <bit>
#include <cstring>
#include <limits>

namespace weft::detail::host {

template <class Ops>
class ListedRows {
 public:
  /// Neighbouring rows are alike, so one with many products is tried only after one that fitted.
  template <class Offset, class Ordinal>
  void note_row(const Operands<Offset, Ordinal>& in, std::int64_t products, std::int64_t count) {
    const bool fits = !in.blocked && !in.masks_allowed && count <= tuning::most_listed_entries &&
                      products <= tuning::short_row_products;
    most_products_ = fits ? tuning::short_row_products : tuning::most_listed_entries;
  }

  /// The products of the row made of A's entries [begin, end) if it can be listed, or else -1.
  template <class Offset, class Ordinal>
  int select(const Operands<Offset, Ordinal>& in, std::int64_t begin, std::int64_t end,
             bool scattered) {
    if (in.b.num_cols > std::numeric_limits<std::int32_t>::max()) return -1;
    const int products =
        longer_ ? gather<16>(in, begin, end, scattered) : gather<8>(in, begin, end, scattered);
    if (products < 0) return -1;
    longer_ = products > tuning::least_longer_picks * (end - begin);
    return products;
  }

  /// Writes the selected row's columns and slots, and returns its count. Returns -1 if it has too
  /// many entries, or two that share a cell.
  template <class Offset, class Ordinal>
  int describe(const Operands<Offset, Ordinal>& in, int products, Ordinal* columns,
               std::uint16_t* slots) {
    if (products == 0) return 0;
    const std::uint32_t stamp = next_stamp(in.b.num_cols);
    std::fill_n(keys_ + products, 4, keys_[0]);  // So that loops can go by fours.
    const std::size_t count = list(products, stamp);
    if (count > tuning::most_listed_entries) return -1;
    if (count <= 2 * lanes) {
      rank<2>(0, count);
    } else {
      for (std::size_t first = 0; first < count; first += 4 * lanes) rank<4>(first, count);
    }
    for (std::size_t j = 0; j < count; ++j) {
      const std::int32_t column = found_[j];
      const std::int32_t slot = ranks_[j];
      columns[slot] = column;
      cell(column) = stamp + std::uint32_t(slot);
    }
    const bool exact = in.b.num_cols <= tuning::short_row_cells
                           ? look_up<false>(products, columns, slots)
                           : look_up<true>(products, columns, slots);
    return exact ? int(count) : -1;
  }

 private:
  static constexpr std::size_t lanes = Ops::fuses ? 8 : 4;
  /// A cell holds a multiple of this, which names a row, plus a slot.
  static constexpr std::uint32_t stamp_step = 256;
  static_assert(tuning::most_listed_entries <= stamp_step);

  std::uint32_t& cell(std::int32_t column) {
    return cells_[std::uint32_t(column) % tuning::short_row_cells];
  }

  std::uint32_t next_stamp(std::int64_t num_cols) {
    if (stamp_ == 0 || stamp_ + stamp_step == 0) {
      std::fill_n(cells_, std::min<std::int64_t>(num_cols, tuning::short_row_cells), 0U);
      stamp_ = 0;
    }
    return stamp_ += stamp_step;
  }

  /// Copies `Step` columns of each row of B, however few it has.
  template <int Step, class Offset, class Ordinal>
  int gather(const Operands<Offset, Ordinal>& in, std::int64_t begin, std::int64_t end,
             bool scattered) {
    const RawPattern<Offset, Ordinal> a = in.a;
    const RawPattern<Offset, Ordinal> b = in.b;
    const std::int64_t most = most_products_;
    std::int64_t used = 0;
    for (std::int64_t entry = begin; entry < end; ++entry) {
      if (scattered) prefetch_picked(a, entry, b.row_map, b.entries);
      const Offset* row = b.row_map + a.entries[entry];
      const std::int64_t first = row[0];
      const std::int64_t length = row[1] - first;
      if (used + length > most) return -1;
      if (__builtin_expect(length <= Step && b.nnz - first >= Step, 1)) {
        if constexpr (sizeof(Ordinal) == sizeof(std::int32_t)) {
          std::memcpy(keys_ + used, b.entries + first, Step * sizeof(Ordinal));
        } else {
          std::copy_n(b.entries + first, Step, keys_ + used);
        }
      } else {
        std::copy_n(b.entries + first, length, keys_ + used);
      }
      used += length;
    }
    return int(used);
  }

  /// Lists each cell's first column, and stops once there are too many. While cells are read, no
  /// address depends on what one held, so the loads need not wait for one another.
  std::size_t list(int products, std::uint32_t stamp) {
    std::size_t count = 0;
    for (int i = 0; i < products && count <= tuning::most_listed_entries;) {
      std::uint64_t fresh = 0;
      for (const int stop = std::min(i + 64, products); i < stop; i += 4) {
#pragma GCC unroll 4
        for (int j = 0; j < 4; ++j)
          fresh += fresh + (std::exchange(cell(keys_[i + j]), stamp) < stamp ? 1 : 0);
      }
      for (; fresh != 0; fresh &= fresh - 1)
        found_[count++] = keys_[i - 1 - std::countr_zero(fresh)];
    }
    return count;
  }

  /// Ranks the listed columns in `Vectors` vectors from `first` on.
  template <int Vectors>
  void rank(std::size_t first, std::size_t count) {
    using Vector [[gnu::vector_size(lanes * sizeof(std::int32_t))]] = std::int32_t;
    std::fill_n(found_ + count, 4, std::numeric_limits<std::int32_t>::max());
    Vector own[Vectors];
    Vector below[Vectors] = {};
#pragma GCC unroll 4
    for (int v = 0; v < Vectors; ++v)
      std::memcpy(own + v, found_ + first + v * lanes, sizeof(Vector));
    for (std::size_t j = 0; j < count; j += 4) {
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i) {
#pragma GCC unroll 4
        for (int v = 0; v < Vectors; ++v) below[v] -= own[v] > found_[j + i];
      }
    }
#pragma GCC unroll 4
    for (int v = 0; v < Vectors; ++v)
      std::memcpy(ranks_ + first + v * lanes, below + v, sizeof(Vector));
  }

  /// False if a column finds another's slot.
  template <bool Checked, class Ordinal>
  bool look_up(int products, const Ordinal* columns, std::uint16_t* slots) {
    std::int32_t differences = 0;
    for (std::int64_t i = 0; i < products; i += 4) {
#pragma GCC unroll 4
      for (int j = 0; j < 4; ++j) {
        const std::int32_t column = keys_[i + j];
        const std::uint16_t slot = cell(column) % stamp_step;
        // A store that may alias the table keeps GCC from vectorising this by slow shuffles.
        std::memcpy(slots + i + j, &slot, sizeof(slot));
        if constexpr (Checked) differences |= std::int32_t(columns[slot]) ^ column;
      }
    }
    return differences == 0;
  }

  std::uint32_t cells_[tuning::short_row_cells];
  std::int32_t keys_[tuning::short_row_products + 16];
  std::int32_t found_[tuning::most_listed_entries + 64];
  std::int32_t ranks_[tuning::most_listed_entries + 32];
  std::uint32_t stamp_ = 0;
  int most_products_ = tuning::most_listed_entries;
  bool longer_ = false;  // Whether the last row picked longer rows of B.
};

}  // namespace weft::detail::host
