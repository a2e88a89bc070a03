// One row of C as a bitmap. A word is 32 neighbouring columns; its cell holds the mask of those in
// the row and, once ranked, the place of the first. The row comes out sorted, and a product's slot
// is a rank plus a population count. A direct table has a cell for every word of C. A hashed one is
// sized by the longest row, whatever the number of columns.
#pragma once

#include <weft/core/memory.hpp>
#include <weft/spgemm/host/tuning.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

namespace weft::detail::host {

constexpr std::int64_t words_for(std::int64_t columns) {
  return columns / 32 + (columns % 32 != 0 ? 1 : 0);
}

/// Between rows all masks are zero.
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

    std::int64_t summary_cells() const { return hashed ? 0 : words_for(cells) + padding; }

    std::size_t bytes() const {
      return Arena::bytes_for<std::uint32_t>(cells + padding + summary_cells()) +
             Arena::bytes_for<Ordinal>(cells) + Arena::bytes_for<Ordinal>(row_words + padding) +
             Arena::bytes_for<Ordinal>(hashed ? cells : summary_cells());
    }
  };

  /// Finds cells. A copy in a local variable stays in registers.
  template <bool Hashed>
  struct Finder {
    std::uint32_t* masks;
    Ordinal* ranks;
    Ordinal* keys;
    int shift;

    /// The cell that holds `word`, or else an empty one for it.
    std::size_t cell(Ordinal word) const {
      if constexpr (Hashed) {
        std::size_t at = std::uint64_t(word) * 0x9E3779B97F4A7C15U >> shift;
        while (masks[at] != 0 && keys[at] != word) at = (at + 1) & (~std::uint64_t(0) >> shift);
        return at;
      } else {
        return std::size_t(word);
      }
    }

    std::size_t claim(Ordinal word) const {
      const std::size_t at = cell(word);
      if constexpr (Hashed) keys[at] = word;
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
        masks_(arena.take<std::uint32_t>(size.cells + padding + size.summary_cells())),
        ranks_(arena.take<Ordinal>(size.cells)),
        words_(arena.take<Ordinal>(size.row_words + padding)),
        spare_(arena.take<Ordinal>(size.hashed ? size.cells : size.summary_cells())) {}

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
    if (!zeroed_) std::fill_n(masks_, size_.cells + padding + size_.summary_cells(), 0U);
    zeroed_ = true;
    if (!size_.hashed) return;
    const std::int64_t cells = std::min(size_.cells, cells_to_hash(2 * words));
    shift_ = std::countl_zero(std::uint64_t(cells - 1));
  }

  void mark(const Ordinal* words, const std::uint32_t* masks, int count) {
    find([&](const auto finder) {
      Ordinal* fresh = words_ + count_;
      for (int i = 0; i < count; ++i) {
        const Ordinal word = words[i];
        std::uint32_t& mask = finder.masks[finder.claim(word)];
        const std::uint32_t before = mask;
        mask = before | masks[i];
        *fresh = word;
        fresh += before == 0;
      }
      count_ = fresh - words_;
    });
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
    sort_words<Ops>();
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
  static constexpr std::int64_t padding = 16;  // One vector.

  static std::int64_t cells_to_hash(std::int64_t words) {
    return std::int64_t(std::bit_ceil(std::uint64_t(2 * words + 2)));
  }

  /// Few words are sorted, close ones are read off the table, and scattered ones off a summary that
  /// has a bit for each word.
  template <class Ops>
  void sort_words() {
    if constexpr (Ops::has_vectors) {
      if (count_ <= tuning::most_sorted_keys) return Ops::sort_few(words_, int(count_));
    }
    if (size_.hashed || count_ <= padding) return sort_by_comparison(words_, count_);
    Ordinal low = words_[0];
    Ordinal high = low;
    for (std::int64_t i = 0; i < count_; ++i) {
      low = std::min(low, words_[i]);
      high = std::max(high, words_[i]);
    }
    if (high - low < count_ * (Ops::has_vectors ? tuning::cells_scanned_per_word : 4)) {
      Ops::list_nonzero(masks_, low, Ordinal(high + 1), words_);
      return;
    }
    std::uint32_t* summary = masks_ + size_.cells + padding;
    for (std::int64_t i = 0; i < count_; ++i) summary[words_[i] >> 5] |= 1U << (words_[i] & 31);
    const std::int64_t groups =
        Ops::list_nonzero(summary, Ordinal(low >> 5), Ordinal((high >> 5) + 1), spare_);
    Ordinal* next = words_;
    for (std::int64_t i = 0; i < groups; ++i) {
      const std::uint32_t mask = std::exchange(summary[spare_[i]], 0);
      Ops::list_bits(spare_[i], mask, next);
      next += std::popcount(mask);
    }
  }

  __attribute__((noinline)) static void sort_by_comparison(Ordinal* words, std::int64_t count) {
    std::sort(words, words + count);
  }

  Size size_;
  std::uint32_t* masks_;  // A direct table's summary follows its cells.
  Ordinal* ranks_;
  Ordinal* words_;  // Those of the current row.
  Ordinal* spare_;  // A hashed table's keys, or the summary's words.
  std::int64_t count_ = 0;
  int shift_ = 63;
  bool zeroed_ = false;
};

}  // namespace weft::detail::host
