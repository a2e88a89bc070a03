// Finds the pattern and the map of any one row through a WordTable. The rows of B that it picks are
// first gathered into flat batches of terms, so that the loops which do the work run long, whatever
// the lengths of those rows.
#pragma once

#include <weft/spgemm/host/plan.hpp>
#include <weft/spgemm/host/pool.hpp>
#include <weft/spgemm/host/prefetch.hpp>
#include <weft/spgemm/host/word_table.hpp>

#include <cstring>

namespace weft::detail::host {

template <class Ops, class Offset, class Ordinal>
class RowMapper {
 public:
  RowMapper(const Operands<Offset, Ordinal>& operands, WordTable<Ordinal>& table)
      : operands_(operands), table_(table) {}

  void expect_scattered(bool scattered) { scattered_ = scattered; }

  /// Turns to the row made of A's entries [begin, end), and returns its products.
  std::int64_t select(std::int64_t begin, std::int64_t end) {
    begin_ = begin;
    end_ = end;
    gathered_ = nullptr;
    return products_ = count_products(operands_, begin, end);
  }

  /// Marks the row in the table, which the caller must clear.
  void mark() {
    Ops::call([this] {
      table_.begin_row(products_);
      for_each_batch(operands_.packed, operands_.blocked,
                     [&](int count) { table_.mark(words_, masks_, count); });
      table_.template end_row<Ops>();
    });
  }

  void rank(Ordinal* columns) {
    Ops::call([&] { table_.template rank<Ops>(columns); });
  }

  /// The map that suits the row, given its entries in C.
  Method method_for(std::int64_t count) const {
    if (operands_.masks_allowed && masks_suit(end_ - begin_, count, products_))
      return Method::masks;
    if (count <= std::int64_t(1) << 16) return Method::narrow_slots;
    return count <= std::int64_t(1) << 32 ? Method::wide_slots : Method::ranked;
  }

  /// The map of the ranked row, or null if the pool has no room.
  const std::byte* write_map(Method method, std::int64_t count, PoolWriter& pool) {
    if (method == Method::narrow_slots) return write_slots<std::uint16_t>(pool);
    if (method == Method::wide_slots) return write_slots<std::uint32_t>(pool);
    if constexpr (Ops::has_vectors) {
      if (method == Method::masks) return write_masks(mask_stride(count), pool);
    }
    return nullptr;
  }

 private:
  /// An entry of A, and how many of its terms went into earlier batches.
  struct Place {
    std::int64_t entry;
    std::int64_t done;
  };

  bool picks_equal_row(std::int64_t entry) const {
    return operands_.shapes[operands_.a.entries[entry]] ==
           operands_.shapes[operands_.a.entries[entry - 1]];
  }

  /// Calls consume(count) for each batch. A row that fits one batch is gathered only once.
  /// With `skip_equal` it leaves out each row of B that has the columns of the one picked before.
  template <class Consume>
  void for_each_batch(const PackedRows<Offset, Ordinal>& rows, bool skip_equal,
                      const Consume& consume) {
    if (gathered_ == rows.items && skipped_equal_ == skip_equal) return consume(gathered_count_);
    Place next{begin_, 0};
    gathered_ = rows.items;
    skipped_equal_ = skip_equal;
    for (;; gathered_ = nullptr) {
      gathered_count_ = rows.masks != nullptr
                            ? Ops::call([&] { return gather<true>(rows, skip_equal, next); })
                            : Ops::call([&] { return gather<false>(rows, skip_equal, next); });
      consume(gathered_count_);
      if (next.entry == end_) return;
    }
  }

  /// Fills a batch from `next` on, and returns its size.
  template <bool Packed>
  int gather(const PackedRows<Offset, Ordinal>& rows, bool skip_equal, Place& next) {
    const Offset* const row_map = rows.row_map;
    const Ordinal* const items = rows.items;
    const std::uint32_t* const masks = rows.masks;
    const Ordinal* const picks = operands_.a.entries + begin_;
    const std::int64_t length = end_ - begin_;
    const bool plain = !skip_equal && !scattered_;
    std::int64_t count = 0;
    for (std::int64_t k = next.entry - begin_, done = next.done; k < length; ++k, done = 0) {
      if (!plain) {
        if (skip_equal && k > 0 && picks_equal_row(begin_ + k)) continue;
        if (scattered_) prefetch_picked(operands_.a, begin_ + k, row_map, items);
        if (scattered_ && Packed) prefetch_picked(operands_.a, begin_ + k, row_map, masks);
      }
      std::int64_t from = row_map[picks[k]] + done;
      const std::int64_t stop = row_map[picks[k] + 1];
      do {
        if (count >= tuning::batch_terms) {
          next = {begin_ + k, from - row_map[picks[k]]};
          return int(count);
        }
        const std::int64_t few = std::min<std::int64_t>(stop - from, 16);
        if (plain) prefetch_onward(items + from);
        if constexpr (Packed) {
          if (plain) prefetch_onward(masks + from);
          Ops::copy_few(items + from, few, words_ + count);
          Ops::copy_few(masks + from, few, masks_ + count);
        } else {
          Ops::split_few(items + from, few, words_ + count, masks_ + count);
        }
        if constexpr (Ops::has_vectors) Ops::fill_few(std::uint32_t(k), sources_ + count);
        count += few;
        from += few;
      } while (from < stop);
    }
    next = {end_, 0};
    return int(count);
  }

  template <class Slot>
  const std::byte* write_slots(PoolWriter& pool) {
    Slot* const slots = pool.room<Slot>(products_);
    if (slots == nullptr) return nullptr;
    pool.keep<Slot>(products_);
    Ops::call([&] {
      Slot* next = slots;
      for_each_batch({operands_.b.row_map, operands_.b.entries, nullptr}, false, [&](int count) {
        table_.find([&](const auto finder) {
          for (int i = 0; i < count; ++i) next[i] = Slot(finder.slot(words_[i], masks_[i]));
        });
        next += count;
      });
    });
    return reinterpret_cast<const std::byte*>(slots);
  }

  /// B is sorted, so the bits of all the masks come in ascending order. The last eight bytes are
  /// kept in a register and stored after each term; they are never read back.
  const std::byte* write_masks(std::int64_t stride, PoolWriter& pool) {
    const std::int64_t bytes = (end_ - begin_) * stride;
    std::byte* const map = pool.room<std::byte>(bytes);
    if (map == nullptr) return nullptr;
    pool.keep<std::byte>(bytes);
    std::memset(map, 0, std::size_t(bytes));
    Ops::call([&] {
      std::uint64_t last_window = 0;
      std::size_t last_place = 0;
      for_each_batch(operands_.packed, operands_.blocked, [&, this, map, stride](int count) {
        table_.find([&, this, map, stride, count](const auto finder) {
          std::uint64_t window = last_window;
          std::size_t place = last_place;
#pragma GCC unroll 2
          for (int i = 0; i < count; ++i) {
            const std::size_t at = finder.cell(words_[i]);
            const std::size_t bit =
                sources_[i] * std::size_t(8 * stride) + std::size_t(finder.ranks[at]);
            const std::size_t next = bit & ~std::size_t(7);
            window >>= std::min<std::size_t>(next - place, 63);  // It holds at most five bytes.
            window |= Ops::extract_bits(masks_[i], finder.masks[at]) << bit % 8;
            place = next;
            std::memcpy(map + bit / 8, &window, sizeof(window));
          }
          last_window = window;
          last_place = place;
        });
      });
      if (!operands_.blocked) return;
      for (std::int64_t k = 1; k < end_ - begin_; ++k) {
        if (picks_equal_row(begin_ + k))
          Ops::copy_bytes(map + (k - 1) * stride, stride, map + k * stride);
      }
    });
    return map;
  }

  const Operands<Offset, Ordinal> operands_;
  WordTable<Ordinal>& table_;
  bool scattered_ = false;
  std::int64_t begin_ = 0;
  std::int64_t end_ = 0;
  std::int64_t products_ = 0;
  const Ordinal* gathered_ = nullptr;  // What the batch came from, if it holds the whole row.
  int gathered_count_ = 0;
  bool skipped_equal_ = false;
  Ordinal words_[tuning::batch_terms + 16];
  std::uint32_t masks_[tuning::batch_terms + 16];
  std::uint32_t sources_[tuning::batch_terms + 16];  // Entries of A, from the row's first.
};

}  // namespace weft::detail::host
