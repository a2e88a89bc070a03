// Rows with many products and few entries, as multigrid has them. A small table that remembers the
// last column in each of its cells drops nearly all repeats, and a sorting network does the rest.
// The row's columns then stay in registers, where 16 products at a time find their slots by
// bisection. Running sums of the slots' bits give each entry's mask by one subtraction.
#pragma once

#include <weft/spgemm/host/key_window.hpp>

namespace weft::detail::host {

/// Without vectors there is no network.
template <class Ops>
class ShortRows {};

#ifdef WEFT_HOST_X86

template <>
class ShortRows<Avx512> : private Avx512 {
 public:
  /// Neighbouring rows are alike, so only the row after a short one is tried.
  template <class Offset, class Ordinal>
  void note_row(const Operands<Offset, Ordinal>& in, std::int64_t length, std::int64_t products,
                std::int64_t count) {
    const std::int64_t compression = count <= tuning::most_short_entries / 2
                                         ? tuning::least_short_compression
                                         : tuning::least_longer_compression;
    expected_ = in.sifting_pays && products >= compression * count &&
                count <= tuning::most_short_entries &&
                products > tuning::most_unsifted_products / (expected_ ? 2 : 1) &&
                products <= tuning::short_row_products && length <= tuning::short_row_picks;
  }

  bool expected() const { return expected_; }

  /// At least the count of the row made of A's entries [begin, end) if it is short, and otherwise
  /// -1.
  template <class Offset, class Ordinal>
  WEFT_AVX512 int select(const Operands<Offset, Ordinal>& in, std::int64_t begin, std::int64_t end,
                         bool scattered) {
    expected_ = false;
    if (!window_.holds(begin, end)) window_.gather(in, begin, end, scattered);
    if (!window_.holds(begin, end)) return -1;
    window_.note_used(begin, end);
    return sift(window_.keys(begin), window_.products(begin, end));
  }

  /// Writes the selected row's columns and masks, and returns its count. Writes up to 4 bytes past
  /// the masks, and 16 columns past the columns.
  template <class Offset, class Ordinal>
  WEFT_AVX512 int describe(const Operands<Offset, Ordinal>& in, std::int64_t row, int sifted,
                           Ordinal* columns, std::byte* masks) {
    const std::int64_t begin = in.a.row_map[row];
    const int length = int(in.a.row_map[row + 1] - begin);
    const int count = finish({window_.keys(begin), window_.starts(begin), length, sifted, masks});
    expected_ = true;
    note_row(in, length, window_.products(begin, begin + length), count);
    for (int i = 0; i < count; i += 16) store(columns + i, load(found_ + i, 0xFFFF));
    return count;
  }

 private:
  struct Row {
    const std::uint32_t* keys;
    const std::uint16_t* starts;
    int length;
    int sifted;
    std::byte* masks;
  };

  /// Lists each column at least once. Returns how many that makes, or -1 if they cannot be sorted.
  WEFT_AVX512 int sift(const std::uint32_t* keys, int products);

  /// Leaves the row's columns in `found_`.
  WEFT_AVX512 int finish(const Row& row);
  template <int Vectors>
  WEFT_AVX512 int finish_in(const Row& row);

  alignas(64) std::uint32_t cells_[tuning::short_row_cells];
  alignas(64) std::uint32_t found_[tuning::most_sorted_keys + 32];
  alignas(64) std::uint32_t sums_[tuning::short_row_products + 48];
  alignas(64) std::uint8_t slots_[tuning::short_row_products + 32];
  KeyWindow<0, tuning::short_row_picks, tuning::short_row_products> window_;
  bool expected_ = false;
  bool cleared_ = false;  // Whether no cell holds a column.
};

#endif

}  // namespace weft::detail::host
