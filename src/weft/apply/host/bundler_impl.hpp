// Finds the bundles. Each worker goes through its share twice: to count, and then to write.
#pragma once

#include <weft/apply/host/bundles.hpp>
#include <weft/apply/host/shares.hpp>

#include <array>
#include <bit>
#include <limits>
#include <utility>
#include <vector>

namespace weft::detail::applying::cpu {

/// Takes rows, or for a transpose the parts of them in a list's columns, in order. Without arrays
/// in the list it only counts.
template <class Ordinal>
class BundleWriter {
 public:
  BundleWriter(const Ordinal* entries, bool transposed, BundleList& list)
      : entries_(entries), transposed_(transposed), list_(list) {
    list.bundle_count = list.word_count = 0;
  }

  void add(std::int64_t row, std::int64_t begin, int length) {
    if (continues_run(row, begin, length)) {
      ++run_.rows;
      return;
    }
    close_run();
    run_.value = begin;
    run_.row = int(row);
    run_.length = length;
    run_.rows = 1;
  }

  void finish() {
    close_run();
    flush();
  }

 private:
  static constexpr int narrow_span = 1 << 16;
  static constexpr int longest_step = 255;
  static_assert(tuning::window < narrow_span && tuning::most_bundle < narrow_span);

  /// A short row, or a single entry, that waits for a bundle. It counts from `origin_`.
  struct Waiting {
    std::uint16_t row, value, length;
  };

  struct Extent {
    int least = std::numeric_limits<int>::max();
    int most = 0;

    void include(const Ordinal* columns, int length) {
      for (int e = 0; e < length; ++e) {
        least = std::min(least, int(columns[e]));
        most = std::max(most, int(columns[e]));
      }
    }
  };

  bool continues_run(std::int64_t row, std::int64_t begin, int length) {
    const std::int64_t rows = run_.rows;
    if (rows == 0 || length != run_.length || row != run_.row + rows ||
        (rows + 1) * std::max(length, 1) > tuning::most_bundle) {
      return false;
    }
    const Ordinal* first = entries_ + run_.value;
    const Ordinal* own = entries_ + begin;
    if (rows == 1) {
      run_.stride = int(begin - run_.value);
      run_.shift = length == 0 ? 0 : int(own[0] - first[0]);
    }
    if (begin != run_.value + rows * run_.stride) return false;
    if (length == 0) return true;
    const Ordinal shift = own[length - 1] - first[length - 1];
    if (shift != rows * run_.shift) return false;
    // The row is now likely to match, and a loop with no exit vectorises.
    Ordinal differences = 0;
    for (int e = 0; e < length; ++e) differences |= (own[e] - first[e]) ^ shift;
    return differences == 0;
  }

  void close_run() {
    Bundle run = std::exchange(run_, {});
    const bool own_bundle = run.rows * std::max(run.length, 1) >= tuning::least_bundle ||
                            run.length >= tuning::long_row;
    if (!own_bundle) {
      for (int r = 0; r < run.rows; ++r) {
        const std::int64_t begin = run.value + std::int64_t(r) * run.stride;
        if (!transposed_) wait(run.row + r, begin, run.length);
        for (int e = 0; transposed_ && e < run.length; ++e) wait(run.row + r, begin + e, 1);
      }
      return;
    }
    if (transposed_) flush();
    Extent extent;
    extent.include(entries_ + run.value, run.length);
    set_columns(run, extent);
    run.reach += std::max(run.shift * (run.rows - 1), 0);
    const std::span columns(entries_ + run.value, std::size_t(run.length));
    run.ascending = std::ranges::adjacent_find(columns, std::greater_equal()) == columns.end();
    put_columns(run, run.value);
    put(run);
  }

  void wait(int row, std::int64_t value, int length) {
    if (count_ > 0) {
      const Waiting last = waiting_[count_ - 1];
      const std::int64_t rows = row - origin_.row;
      const std::int64_t values = value - origin_.value;
      const bool ends_singles = count_ == tuning::most_bundle || rows - last.row > longest_step ||
                                values - last.value > longest_step;
      if (rows + values >= tuning::window || (transposed_ && ends_singles)) flush();
    }
    if (count_ == 0) {
      origin_.row = row;
      origin_.value = value;
    }
    waiting_[count_++] = {std::uint16_t(row - origin_.row), std::uint16_t(value - origin_.value),
                          std::uint16_t(length)};
  }

  void flush() {
    const std::span<const Waiting> all(waiting_.data(), std::exchange(count_, 0));
    if (all.empty()) return;
    if (transposed_) return put_waiting(Bundle::Kind::single, all);
    std::array<std::size_t, tuning::long_row> ends{};
    for (const Waiting& one : all) ++ends[one.length];
    std::size_t start = 0;
    for (std::size_t& end : ends) start += std::exchange(end, start);
    for (const Waiting& one : all) sorted_[ends[one.length]++] = one;
    start = 0;
    for (const std::size_t end : ends) {
      if (end > start) put_waiting(Bundle::Kind::listed, {sorted_.data() + start, end - start});
      start = end;
    }
  }

  void put_waiting(Bundle::Kind kind, std::span<const Waiting> rows) {
    Bundle bundle = origin_;
    bundle.kind = kind;
    bundle.rows = std::uint16_t(rows.size());
    bundle.length = rows[0].length;
    Extent extent;
    for (const Waiting& one : rows)
      extent.include(entries_ + bundle.value + one.value, bundle.length);
    set_columns(bundle, extent);
    Waiting last{};
    for (const Waiting& one : rows) {
      if (kind == Bundle::Kind::single) {
        put(std::bit_cast<BundleWord>(
            std::array{std::uint8_t(one.value - last.value), std::uint8_t(one.row - last.row)}));
        last = one;
      } else {
        put(BundleWord(one.row));
        put(BundleWord(one.value));
      }
      put_columns(bundle, bundle.value + one.value);
    }
    put(bundle);
  }

  static void set_columns(Bundle& bundle, const Extent& extent) {
    bundle.column = std::min(extent.least, extent.most);
    bundle.reach = extent.most + 1;
    bundle.wide = extent.most - bundle.column >= narrow_span;
  }

  void put_columns(const Bundle& bundle, std::int64_t begin) {
    const std::int64_t first = list_.word_count;
    list_.word_count += std::int64_t(bundle.length) * (bundle.wide ? 2 : 1);
    if (list_.bundles == nullptr) return;
    BundleWord* words = list_.words + first;
    for (std::int64_t e = 0; e < bundle.length; ++e) {
      const auto column = std::uint32_t(entries_[begin + e] - bundle.column);
      if (bundle.wide) {
        std::memcpy(words + 2 * e, &column, sizeof(column));
      } else {
        words[e] = BundleWord(column);
      }
    }
  }

  void put(BundleWord word) {
    if (list_.bundles != nullptr) list_.words[list_.word_count] = word;
    ++list_.word_count;
  }

  void put(const Bundle& bundle) {
    if (list_.bundles != nullptr) list_.bundles[list_.bundle_count] = bundle;
    ++list_.bundle_count;
  }

  const Ordinal* entries_;
  bool transposed_;
  BundleList& list_;
  Bundle run_{};
  Bundle origin_{};
  std::size_t count_ = 0;
  std::array<Waiting, tuning::window> waiting_, sorted_;
};

/// Consecutive rows, and the columns that they have.
struct RowBlock {
  std::int64_t begin, end, least, most;
};

/// Gives each list an equal share of the columns and a sample of the entries.
template <class Offset, class Ordinal>
void share_columns(const RawPattern<Offset, Ordinal>& a, std::span<BundleList> lists) {
  const std::int64_t shares = std::ssize(lists);
  std::vector<Ordinal> sample(std::size_t((shares - 1) * tuning::samples_per_worker));
  const std::int64_t count = std::ssize(sample);
  for (std::int64_t s = 0; s < count; ++s) {
    // Uneven steps, or rows of one length could all be sampled at the same place.
    const std::int64_t begin = host::part_begin(a.nnz, s, count);
    sample[s] = a.entries[begin + s * s % std::max<std::int64_t>(a.nnz / count, 1)];
  }
  std::ranges::sort(sample);
  const double entries_each = double(a.nnz) / double(std::max<std::int64_t>(count, 1));
  const double share = (double(a.nnz) + double(a.num_cols)) / double(shares);
  std::int64_t below = 0;
  lists.front().begin = 0;
  lists.back().end = a.num_cols;
  for (std::int64_t w = 1; w < shares; ++w) {
    const auto column = [&] { return share * double(w) - entries_each * double(below); };
    while (below < count && double(sample[below]) < column()) ++below;
    const std::int64_t least =
        std::max<std::int64_t>(below == 0 ? 0 : sample[below - 1], lists[w - 1].begin);
    lists[w - 1].end = lists[w].begin =
        std::clamp<std::int64_t>(std::int64_t(column()), least, a.num_cols);
  }
}

template <class Offset, class Ordinal>
std::vector<RowBlock> survey_blocks(const host::Workers& workers,
                                    const RawPattern<Offset, Ordinal>& a, int shares) {
  if (shares == 1) return {{0, a.num_rows, 0, a.num_cols - 1}};
  std::vector<RowBlock> blocks(std::size_t(shares) * tuning::blocks_per_worker);
  workers.run("weft::apply::survey", shares, [&](int worker) {
    for (int i = 0; i < tuning::blocks_per_worker; ++i) {
      const int b = worker * tuning::blocks_per_worker + i;
      const std::int64_t begin = first_row_of(a, b, std::ssize(blocks));
      const std::int64_t end = first_row_of(a, b + 1, std::ssize(blocks));
      Ordinal least = a.num_cols;
      Ordinal most = -1;
      for (std::int64_t k = a.row_map[begin]; k < a.row_map[end]; ++k) {
        least = std::min(least, a.entries[k]);
        most = std::max(most, a.entries[k]);
      }
      blocks[b] = {begin, end, least, most};
    }
  });
  return blocks;
}

/// Hands the writer each stretch of a row that lies in the list's columns.
template <class Offset, class Ordinal>
void add_columns(const RawPattern<Offset, Ordinal>& a, const RowBlock& block,
                 const BundleList& list, BundleWriter<Ordinal>& writer) {
  if (block.most < list.begin || block.least >= list.end) return;
  const bool whole = block.least >= list.begin && block.most < list.end;
  const auto is_own = [first = list.begin, count = list.end - list.begin](Ordinal column) {
    return std::uint64_t(column - first) < std::uint64_t(count);
  };
  for (std::int64_t row = block.begin; row < block.end; ++row) {
    const Ordinal* const end = a.entries + a.row_map[row + 1];
    for (const Ordinal* next = a.entries + a.row_map[row]; next != end;) {
      const Ordinal* const first = whole ? next : std::find_if(next, end, is_own);
      next = whole ? end : std::find_if_not(first, end, is_own);
      if (first != next) writer.add(row, first - a.entries, int(next - first));
    }
  }
}

template <class Offset, class Ordinal>
Bundles Bundler<Offset, Ordinal>::run(const host::Workers& workers,
                                      const RawPattern<Offset, Ordinal>& a, bool transposed,
                                      Arena& arena) {
  constexpr std::int64_t most = std::numeric_limits<std::int32_t>::max();
  const auto is_too_long = [](Offset begin, Offset end) { return end - begin > most / 2; };
  const Offset* const last = a.row_map + a.num_rows + 1;
  if (a.num_rows > most || a.num_cols > most ||
      (a.nnz > most / 2 && std::adjacent_find(a.row_map, last, is_too_long) != last)) {
    return {};
  }
  const int count = workers_for(workers.concurrency(), a, 1);
  // Each cut through a transpose shortens its rows.
  const int shares = transposed ? count : pieces_for(count, a, 1);
  if (!arena.try_reserve(Arena::bytes_for<BundleList>(shares))) return {};
  const std::span lists(arena.take<BundleList>(shares), std::size_t(shares));
  for (int w = 0; w < shares; ++w) {
    lists[w] = {first_row_of(a, w, shares), first_row_of(a, w + 1, shares), nullptr, 0, nullptr, 0};
  }
  std::vector<RowBlock> blocks;
  if (transposed) {
    share_columns(a, lists);
    blocks = survey_blocks(workers, a, shares);
  }
  const auto write = [&](std::int64_t share) {
    BundleList list = lists[share];  // Neighbours would share its cache line.
    BundleWriter<Ordinal> writer(a.entries, transposed, list);
    for (const RowBlock& block : blocks) add_columns(a, block, list, writer);
    for (std::int64_t row = list.begin; !transposed && row < list.end; ++row)
      writer.add(row, a.row_map[row], int(a.row_map[row + 1] - a.row_map[row]));
    writer.finish();
    lists[share] = list;
  };
  share_pieces(workers, "weft::apply::count_bundles", count, shares, write);

  std::size_t bytes = 0;
  for (const BundleList& list : lists) {
    bytes +=
        Arena::bytes_for<Bundle>(list.bundle_count) + Arena::bytes_for<BundleWord>(list.word_count);
  }
  if (!arena.try_reserve(bytes)) {
    arena.clear();
    return {};
  }
  for (BundleList& list : lists) {
    list.bundles = arena.take<Bundle>(list.bundle_count);
    list.words = arena.take<BundleWord>(list.word_count);
  }
  share_pieces(workers, "weft::apply::write_bundles", count, shares, write);
  return {lists, count, transposed};
}

}  // namespace weft::detail::applying::cpu
