// One row of C as a bitmap. A word is 32 neighbouring columns; its cell holds the mask of those in
// the row and, once ranked, the place of the first. The row comes out sorted, and a product's slot
// is a rank plus a population count. A direct table has a cell for every word of C, and a flag for
// each line of 16 cells. A hashed one is sized by the longest row, whatever the number of columns.
#pragma once

#include <weft/core/host_isa.hpp>
#include <weft/core/memory.hpp>
#include <weft/spgemm/host/tuning.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

namespace weft::detail::host {

/// 2^64 divided by the golden ratio, the usual multiplier for hashing.
constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15U;

constexpr std::int64_t words_for(std::int64_t columns) {
  return columns / 32 + (columns % 32 != 0 ? 1 : 0);
}

/// Not a character type, which a compiler must assume to overwrite anything.
enum class Flag : std::uint8_t { clear, set };

/// Between rows all masks and flags are zero.
template <class Ordinal>
class alignas(Arena::alignment) WordTable {
 public:
  struct Size {
    std::int64_t cells = 0;
    std::int64_t row_words = 0;  ///< The most words in one row.
    bool hashed = false;

    static Size direct(std::int64_t columns, std::int64_t row_products) {
      return {words_for(columns), std::min(words_for(columns), row_products), false};
    }

    static Size smallest(std::int64_t columns, std::int64_t row_products) {
      const Size whole = direct(columns, row_products);
      const Size part{cells_to_hash(whole.row_words), whole.row_words, true};
      return part.bytes() < whole.bytes() ? part : whole;
    }

    std::int64_t lines() const { return hashed ? 0 : (cells + line - 1) / line; }
    std::int64_t padded_cells() const { return cells + line; }
    std::int64_t padded_flags() const { return hashed ? 0 : lines() + 64; }
    std::int64_t spare() const { return hashed ? cells : std::min(lines(), row_words) + line; }

    std::size_t bytes() const {
      return Arena::bytes_for<std::uint32_t>(padded_cells()) +
             Arena::bytes_for<Flag>(padded_flags()) + Arena::bytes_for<Ordinal>(cells) +
             Arena::bytes_for<Ordinal>(row_words + line) + Arena::bytes_for<Ordinal>(spare());
    }
  };

  /// Finds cells. A copy in a local variable stays in registers.
  template <bool Hashed>
  struct Finder {
    std::uint32_t* masks;
    Ordinal* ranks;
    Ordinal* keys;
    int shift;

    std::size_t home(Ordinal word) const {
      return Hashed ? std::uint64_t(word) * golden_ratio >> shift : std::size_t(word);
    }

    std::size_t after(std::size_t at) const { return (at + 1) & (~std::uint64_t(0) >> shift); }

    /// The cell of a word that is in the row.
    std::size_t cell(Ordinal word) const {
      std::size_t at = home(word);
      while (Hashed && keys[at] != word) at = after(at);
      return at;
    }

    /// The cell of a word that may be new. One branch, as "new or known" is not predictable.
    std::size_t claim(Ordinal word) const {
      std::size_t at = home(word);
      if constexpr (Hashed) {
        while (((keys[at] ^ word) & -Ordinal(masks[at] != 0)) != 0) at = after(at);
        keys[at] = word;
      }
      return at;
    }

    /// The place in the ranked row of the column whose bit in `word` is `bit`.
    std::size_t slot(Ordinal word, std::uint32_t bit) const {
      const std::size_t at = cell(word);
      return std::size_t(ranks[at]) + std::size_t(std::popcount(masks[at] & (bit - 1)));
    }
  };

  WordTable(const Size& size, Arena& arena)
      : size_(size),
        masks_(arena.take<std::uint32_t>(size.padded_cells())),
        flags_(arena.take<Flag>(size.padded_flags())),
        ranks_(arena.take<Ordinal>(size.cells)),
        words_(arena.take<Ordinal>(size.row_words + line)),
        spare_(arena.take<Ordinal>(size.spare())) {}

  bool empty() const { return count_ == 0; }

  /// Calls body(finder).
  template <class Body>
  void find(const Body& body) const {
    if (size_.hashed) return body(Finder<true>{masks_, ranks_, spare_, shift_});
    body(Finder<false>{masks_, ranks_, spare_, shift_});
  }

  /// Starts a row of at most `words` words. Many products never get here, so the table is first
  /// touched now. A short row hashes into a corner that stays in cache.
  void begin_row(std::int64_t words) {
    if (!std::exchange(zeroed_, true)) {
      std::fill_n(masks_, size_.padded_cells(), 0U);
      std::fill_n(flags_, size_.padded_flags(), Flag::clear);
      if (size_.hashed) std::fill_n(spare_, size_.cells, 0);
    }
    lowest_ = Ordinal(size_.cells);
    highest_ = 0;
    crowded_ = words * tuning::crowded_cells_per_product >= size_.cells;
    listed_ = size_.hashed || (size_.cells > tuning::most_direct_words &&
                               words * tuning::most_flags_per_product < size_.lines());
    if (!size_.hashed) return;
    const std::int64_t cells = std::min(size_.cells, cells_to_hash(2 * words));
    shift_ = std::countl_zero(std::uint64_t(cells - 1));
  }

  void mark(const Ordinal* words, const std::uint32_t* masks, int count) {
    if (listed_)
      return find([&](const auto finder) { mark_and_list(finder, words, masks, count); });
    std::uint32_t* const cells = masks_;
    if (crowded_) {
#pragma GCC unroll 4
      for (int i = 0; i < count; ++i) cells[words[i]] |= masks[i];
      return;
    }
    Flag* const flags = flags_;
#pragma GCC unroll 4
    for (int i = 0; i < count; ++i) {
      const auto word = std::size_t(words[i]);
      cells[word] |= masks[i];
      flags[word / line] = Flag::set;
    }
    Ordinal lowest = lowest_;
    Ordinal highest = highest_;
    for (int i = 0; i < count; ++i) {
      lowest = std::min(lowest, words[i]);
      highest = std::max(highest, words[i]);
    }
    lowest_ = lowest;
    highest_ = highest;
  }

  /// Lists the marked words. Those found by their flags come out in order.
  template <class Ops>
  void end_row() {
    if (listed_) return;
    const std::int64_t lines = crowded_ ? size_.lines()
                                        : Ops::take_flags(flags_, Ordinal(lowest_ / line),
                                                          Ordinal(highest_ / line + 1), spare_);
    const std::uint32_t* const cells = masks_;
    Ordinal* next = words_;
    const Ordinal* const flagged = crowded_ ? nullptr : spare_;
    for (std::int64_t i = 0; i < lines; ++i) {
      next += Ops::list_nonzero(cells, Ordinal((flagged != nullptr ? flagged[i] : i) * line), next);
    }
    count_ = next - words_;
  }

  std::int64_t count_columns() const {
    std::int64_t columns = 0;
    find([&](const auto finder) {
      for (std::int64_t i = 0; i < count_; ++i) {
        columns += std::popcount(finder.masks[finder.cell(words_[i])]);
      }
    });
    return columns;
  }

  /// Ranks the marked row and writes its columns.
  template <class Ops>
  void rank(Ordinal* columns) {
    if (listed_) sort_words<Ops>();
    find([&](const auto finder) {
      Ordinal* next = columns;
      for (const Ordinal *word = words_, *end = words_ + count_; word != end; ++word) {
        const std::size_t at = finder.cell(*word);
        const std::uint32_t mask = finder.masks[at];
        Ops::list_bits(*word, mask, next);
        finder.ranks[at] = Ordinal(next - columns);
        next += std::popcount(mask);
      }
    });
  }

  /// Marks and ranks a row whose sorted columns are known.
  void load(const Ordinal* columns, std::int64_t count) {
    begin_row(count);
    find([&](const auto finder) {
      Ordinal* fresh = words_;
      Ordinal last = -1;
      std::uint32_t mask = 0;
      for (std::int64_t i = count - 1; i >= 0; --i) {
        const Ordinal word = columns[i] >> 5;
        const std::size_t at = finder.claim(word);
        mask = (mask & -std::uint32_t(word == last)) | 1U << (columns[i] & 31);
        finder.masks[at] = mask;
        finder.ranks[at] = Ordinal(i);
        *fresh = word;
        fresh += word != last;
        last = word;
      }
      count_ = fresh - words_;
    });
  }

  void clear() {
    if (empty()) return;
    const std::int64_t cells =
        size_.hashed ? std::int64_t(~std::uint64_t(0) >> shift_) + 1 : size_.cells;
    if (size_.hashed || cells < 16 * count_) {
      std::fill_n(masks_, cells, 0U);
    } else {
      for (std::int64_t i = 0; i < count_; ++i) masks_[words_[i]] = 0;
    }
    count_ = 0;
  }

 private:
  static constexpr int line = 16;  // Cells, which is also what a vector may write beyond a list.

  static std::int64_t cells_to_hash(std::int64_t words) {
    return std::int64_t(std::bit_ceil(std::uint64_t(2 * words + 2)));
  }

  template <bool Hashed>
  void mark_and_list(const Finder<Hashed> finder, const Ordinal* words, const std::uint32_t* masks,
                     int count) {
    Ordinal* fresh = words_ + count_;
    for (int i = 0; i < count; ++i) {
      std::uint32_t& mask = finder.masks[finder.claim(words[i])];
      const std::uint32_t before = std::exchange(mask, mask | masks[i]);
      *fresh = words[i];
      fresh += before == 0;
    }
    count_ = fresh - words_;
  }

  template <class Ops>
  void sort_words() {
    if constexpr (Ops::has_vectors) {
      if (count_ <= tuning::most_sorted_keys) return Ops::sort_few(words_, int(count_));
    }
    sort_by_comparison(words_, count_);
  }

  __attribute__((noinline)) static void sort_by_comparison(Ordinal* words, std::int64_t count) {
    std::sort(words, words + count);
  }

  Size size_;
  std::uint32_t* masks_;
  Flag* flags_;
  Ordinal* ranks_;
  Ordinal* words_;  // Those of the current row.
  Ordinal* spare_;  // A hashed table's keys, or a direct one's flagged lines.
  std::int64_t count_ = 0;
  Ordinal lowest_ = 0;  // The words marked in a direct table lie between these.
  Ordinal highest_ = 0;
  int shift_ = 63;
  bool zeroed_ = false;
  bool listed_ = false;   // The row's words are listed as they are marked, and sorted later.
  bool crowded_ = false;  // The row is so heavy that reading every line beats flagging some.
};

}  // namespace weft::detail::host
