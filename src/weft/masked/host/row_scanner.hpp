// Lists the products of a row that land in given columns, and reads no value.
//
// Each row of B that A picks is read against the wanted columns or, if it is much the longer,
// bisected for each of them. Either way a sum's terms come in the order in which A and B store
// them, so the bits never vary.
#pragma once

#include <weft/core/arithmetic.hpp>
#include <weft/masked/host/matchers.hpp>
#include <weft/masked/tuning.hpp>
#include <weft/spgemm/host/prefetch.hpp>
#include <weft/spgemm/host/terms.hpp>

namespace weft::detail::masked {

/// Serves one chunk, whose sums start at `first_place`.
template <class Ops, class Offset, class Ordinal>
class RowScanner {
  using Pattern = RawPattern<Offset, Ordinal>;
  using Table = host::WordTable<Ordinal>;
  using Batch = host::TermBatch<Offset>;

 public:
  RowScanner(const Pattern& a, const Pattern& b, bool b_sorted, bool scattered, Table& table,
             std::int64_t first_place, const host::TermAdder<Offset>& add)
      : a_(a),
        b_(b),
        b_sorted_(b_sorted),
        scattered_(scattered),
        table_(table),
        add_(add),
        cleared_(first_place) {}

  /// The sums of the `count` wanted columns start at `place`, after those of earlier rows.
  void scan(std::int64_t row, const Ordinal* wanted, std::int64_t count, std::int64_t place) {
    const Row r{a_.row_map[row], a_.row_map[row + 1], wanted, count, place};
    if (count == 0 || r.begin == r.end) return;
    if constexpr (Ops::has_vectors) {
      if (count <= 8) return scan_with(r, RegisterMatcher<8>(wanted, count, place));
      if (count <= 32) return scan_with(r, RegisterMatcher<32>(wanted, count, place));
    }
    table_.load(wanted, count);
    table_.find([&]<class Finder>(const Finder finder) {
      constexpr bool direct = std::is_same_v<Finder, typename Table::template Finder<false>>;
      if constexpr (Ops::has_vectors && direct) {
        scan_with(r, GatherMatcher<Finder>{{finder}});
      } else {
        scan_with(r, TableMatcher<Finder>{finder});
      }
    });
    table_.clear();
  }

  /// Hands over the terms so far. The sums before `end_place` are set once it returns.
  __attribute__((noinline)) void flush(std::int64_t end_place) {
    add_({std::exchange(cleared_, end_place), end_place, batch_.a, batch_.b, batch_.c, size_});
    size_ = 0;
  }

 private:
  struct Row {
    std::int64_t begin, end;  // In A.
    const Ordinal* wanted;
    std::int64_t count;
    std::int64_t place;
  };

  template <class Matcher>
  void scan_with(const Row r, const Matcher& matcher) {
    const Pattern a = a_;
    const Pattern b = b_;
    const std::int64_t longest_read =
        b_sorted_ ? r.count * tuning::entries_per_search : largest<std::int64_t>;
    std::int64_t size = size_;
    std::int64_t placed = size;
    const auto place_terms = [&] {
      if constexpr (Matcher::gives_columns) {
        for (; placed < size; ++placed) {
          batch_.c[placed] = Offset(r.place + matcher.slot(Ordinal(batch_.c[placed])));
        }
      }
      size_ = size;
    };
    const auto make_room = [&] {
      if (size < Batch::capacity) [[likely]]
        return;
      place_terms();
      flush(r.place + r.count);
      size = placed = 0;
    };

    for (std::int64_t k = r.begin; k < r.end; ++k) {
      if (scattered_) host::prefetch_picked(a, k, b.row_map, b.entries);
      const Offset* picked = b.row_map + a.entries[k];
      const std::int64_t begin = picked[0];
      const std::int64_t end = picked[1];
      if (end - begin <= longest_read) [[likely]] {
        for (std::int64_t l = begin; l < end; l += 16) {
          make_room();
          std::fill_n(batch_.a + size, 16, Offset(k));
          size += matcher.match(b.entries, l, end, batch_.b + size, batch_.c + size);
        }
        continue;
      }
      for (std::int64_t slot = 0; slot < r.count; ++slot) {
        make_room();
        const std::int64_t l = begin + nearest(b.entries + begin, end - begin, r.wanted[slot]);
        batch_.a[size] = Offset(k);
        batch_.b[size] = Offset(l);
        batch_.c[size] = Offset(Matcher::gives_columns ? r.wanted[slot] : r.place + slot);
        size += b.entries[l] == r.wanted[slot];
      }
    }
    place_terms();
  }

  /// The last element that is not above `key`, or the first. The steps depend on the length alone,
  /// so the processor overlaps one search with the next.
  static std::int64_t nearest(const Ordinal* sorted, std::int64_t length, Ordinal key) {
    std::int64_t found = 0;
    for (; length > 1; length -= length / 2) {
      found += sorted[found + length / 2] <= key ? length / 2 : 0;
    }
    return found;
  }

  const Pattern a_, b_;
  const bool b_sorted_, scattered_;
  Table& table_;
  const host::TermAdder<Offset>& add_;
  std::int64_t cleared_;
  std::int64_t size_ = 0;
  Batch batch_;
};

}  // namespace weft::detail::masked
