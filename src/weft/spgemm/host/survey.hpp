// The first pass over both patterns. It checks them, cuts A's rows into chunks of equal work, and
// learns what B is like: whether it is sorted, the shapes of its rows, how well it packs into
// words.
#pragma once

#include <weft/core/workers.hpp>
#include <weft/spgemm/host/isa.hpp>
#include <weft/spgemm/host/plan.hpp>
#include <weft/spgemm/host/pool.hpp>
#include <weft/spgemm/host/twins.hpp>

#include <bitset>
#include <memory>

namespace weft::detail::host {

template <class Offset, class Ordinal>
class Survey {
  using Pattern = RawPattern<Offset, Ordinal>;
  using Unsigned = std::make_unsigned_t<Ordinal>;

 public:
  /// Its arrays come from `arena`. Unless `valid`, nothing else holds.
  Survey(const Workers& workers, Isa isa, const Pattern& a, const Pattern& b, Arena& arena,
         Headroom& headroom, bool with_shapes)
      : a_(a), b_(b) {
    if (!ends_fit(a) || !ends_fit(b)) return;
    const std::int64_t size = std::int64_t(a.nnz) + a.num_rows + b.nnz + b.num_rows;
    const int count = size < tuning::least_parallel_survey ? 1 : workers.concurrency();
    // Blocks and parts are workspace too, so a small budget gets few.
    const auto affordable = std::int64_t(arena.ledger().available() / 32 / sizeof(Chunk)) + 1;
    const std::int64_t blocks = std::min<std::int64_t>(
        {workers.concurrency() * tuning::blocks_per_worker,
         a.nnz / tuning::least_block_entries + count, a.num_rows, affordable});
    const int parts =
        int(std::min<std::int64_t>(count, std::max<std::int64_t>(blocks, affordable / 4)));
    arena.reserve(Arena::bytes_for<Chunk>(blocks) + Arena::bytes_for<Part>(parts) +
                  Arena::bytes_for<TaskQueue::Range>(parts));
    blocks_ = {arena.take<Chunk>(blocks), std::size_t(blocks)};
    parts_ = {arena.take<Part>(parts), std::size_t(parts)};
    const TaskQueue queue({arena.take<TaskQueue::Range>(parts), parts_.size()},
                          std::max<std::int64_t>(blocks, parts));

    const std::int64_t remembered = rows_to_remember(b.num_rows / parts);
    Model<Ordinal>* models = nullptr;
    if (with_shapes && a.nnz >= b.num_rows && b.nnz >= b.num_rows &&
        headroom.reserve(arena, Arena::bytes_for<Shape>(b.num_rows) +
                                    Arena::bytes_for<Model<Ordinal>>(remembered * parts))) {
      shapes = arena.take<Shape>(b.num_rows);
      models = arena.take<Model<Ordinal>>(remembered * parts);
    }

    std::atomic<bool> faulty = false;

    workers.run("weft::spgemm::survey", parts, [&](int worker) {
      with_ops(isa, [&]<class Ops>(Ops) {
        const std::span own(shapes ? models + worker * remembered : nullptr,
                            shapes ? std::size_t(remembered) : 0);
        if (!Ops::call([&] { return read_b<Ops>(worker, own); })) faulty = true;
      });
      queue.drain(worker, [&](std::size_t task) {
        if (task >= blocks_.size()) return;  // A has fewer rows than there are workers.
        const auto block = std::int64_t(task);
        Chunk& rows = blocks_[task];
        rows = {part_begin(a.num_rows, block, blocks), part_begin(a.num_rows, block + 1, blocks)};
        if (!read_a(rows)) faulty = true;
      });
    });
    if (faulty) return;

    valid = true;
    for (const Chunk& block : blocks_) {
      work += block.work;
      heaviest_ = std::max(heaviest_, block.row_products);
    }
    products = work - tuning::row_work * a.num_rows - tuning::entry_work * a.nnz;
    for (const Part& part : parts_) {
      whole_.words += part.words;
      whole_.distinct += part.distinct;
      whole_.repeated += part.repeated;
      whole_.sorted = whole_.sorted && part.sorted;
    }
  }

  /// Calls emit(chunk) for chunks of about `target` work, in order.
  template <class Emit>
  void cut(std::int64_t target, const Emit& emit) const {
    Chunk open;
    const auto add = [&](const Chunk& rows) {
      open.end = rows.end;
      open.work += rows.work;
      open.row_products = std::max(open.row_products, rows.row_products);
      if (open.work < target && open.end < a_.num_rows) return;
      emit(open);
      open = {open.end, open.end};
    };
    for (const Chunk& block : blocks_) {
      if (block.work <= 2 * target) {
        add(block);
        continue;
      }
      for (std::int64_t row = block.begin; row < block.end; ++row) {
        Chunk single{row, row + 1};
        read_a(single);
        add(single);
      }
    }
  }

  /// Whether B's rows ascend strictly.
  bool is_sorted() const { return whole_.sorted; }

  bool is_blocked() const {
    return double(whole_.repeated) > tuning::least_blocked_share * double(b_.num_rows);
  }

  /// Whether nearly every row will find a twin, so that no other form of B pays.
  bool is_regular() const {
    return shapes != nullptr && heaviest_ < tuning::regular_spread * (products / a_.num_rows) &&
           double(whole_.distinct) < tuning::regular_shape_share * double(b_.num_rows);
  }

  /// Spreads B's rows into bits if it has few columns, that pays and there is room.
  BitMatrix spread(const Workers& workers, bool for_masks, Arena& arena, Headroom& headroom) const {
    if (b_.num_cols > tuning::most_bit_columns) return {};
    const auto stride = std::int64_t(std::bit_ceil(std::uint64_t(words_for(b_.num_cols))));
    const std::int64_t size = stride * b_.num_rows;
    constexpr std::int64_t vector = 16;
    if (size > tuning::most_bit_words_per_entry * b_.nnz ||
        products < tuning::least_reads_to_spread * b_.nnz + size / 2 ||
        (for_masks && !sample_suits_masks()) ||
        !headroom.reserve(arena, Arena::bytes_for<std::uint32_t>(size + vector))) {
      return {};
    }
    auto* words = arena.take<std::uint32_t>(size + vector);
    std::fill_n(words + size, vector, 0U);
    workers.run("weft::spgemm::pack", int(parts_.size()), [&, words, stride](int worker) {
      const Pattern b = b_;
      const std::int64_t stop = first_row(worker + 1);
      for (std::int64_t row = first_row(worker); row < stop;) {
        const std::int64_t end = std::min(stop, row + tuning::survey_tile_rows);
        std::fill(words + row * stride, words + end * stride, 0U);
        for (; row < end; ++row) {
          for (std::int64_t l = b.row_map[row], last = b.row_map[row + 1]; l < last; ++l) {
            words[row * stride + (b.entries[l] >> 5)] |= 1U << (b.entries[l] & 31);
          }
        }
      }
    });
    return {words, stride};
  }

  /// B's words over its entries.
  double packed_share() const { return double(whole_.words) / double(b_.nnz); }

  /// Packs B if that pays and there is room.
  PackedRows<Offset, Ordinal> pack(const Workers& workers, Arena& arena, Headroom& headroom) const {
    const std::int64_t words = whole_.words;
    if (packed_share() > tuning::most_packed_share ||
        products < tuning::least_reads_to_pack * (std::int64_t(b_.nnz) + b_.num_rows) ||
        !headroom.reserve(arena, Arena::bytes_for<Offset>(std::int64_t(b_.num_rows) + 1) +
                                     Arena::bytes_for<Ordinal>(words) +
                                     Arena::bytes_for<std::uint32_t>(words))) {
      return {b_.row_map, b_.entries, nullptr};
    }
    auto* row_map = arena.take<Offset>(std::int64_t(b_.num_rows) + 1);
    auto* items = arena.take<Ordinal>(words);
    auto* masks = arena.take<std::uint32_t>(words);
    row_map[0] = 0;
    workers.run("weft::spgemm::pack", int(parts_.size()), [&](int worker) {
      const Pattern b = b_;
      std::int64_t last = -1;
      for (const Part& part : parts_.first(std::size_t(worker))) last += part.words;
      for (std::int64_t row = first_row(worker), stop = first_row(worker + 1); row < stop; ++row) {
        Ordinal word = -1;
        std::uint32_t mask = 0;
        for (std::int64_t l = b.row_map[row], end = b.row_map[row + 1]; l < end; ++l) {
          const Ordinal column = b.entries[l];
          const bool fresh = std::exchange(word, column >> 5) != column >> 5;
          last += fresh;
          mask = (mask & (std::uint32_t(fresh) - 1)) | 1U << (column & 31);
          items[last] = word;
          masks[last] = mask;
        }
        row_map[row + 1] = Offset(last + 1);
      }
    });
    return {row_map, items, masks};
  }

  bool valid = false;

  std::int64_t work = 0;
  std::int64_t products = 0;
  Shape* shapes = nullptr;  ///< For each row of B, or null.

 private:
  /// One worker's rows of B.
  struct Part {
    std::int64_t words = 0;
    std::int64_t distinct = 0;  // Rows with a new shape.
    std::int64_t repeated = 0;  // Rows equal to the one before.
    bool sorted = true;
  };

  /// Whether masks serve most of a few rows of C. B has few columns.
  bool sample_suits_masks() const {
    if (masks_suit(a_.nnz / a_.num_rows, b_.num_cols, products / a_.num_rows)) return true;
    const std::int64_t samples = std::min<std::int64_t>(tuning::sampled_rows, a_.num_rows / 64 + 1);
    std::int64_t suited = 0;
    for (std::int64_t sample = 0; sample < samples; ++sample) {
      const Offset* row = a_.row_map + part_begin(a_.num_rows, 2 * sample + 1, 2 * samples);
      std::bitset<tuning::most_bit_columns> columns;
      std::int64_t terms = 0;
      for (std::int64_t entry = row[0]; entry < row[1]; ++entry) {
        const Offset* picked = b_.row_map + a_.entries[entry];
        for (std::int64_t l = picked[0]; l < picked[1]; ++l, ++terms) {
          columns[std::size_t(b_.entries[l])] = true;
        }
      }
      suited += masks_suit(row[1] - row[0], std::int64_t(columns.count()), terms) ? 1 : 0;
    }
    return 2 * suited > samples;
  }

  static bool ends_fit(const Pattern& p) {
    return p.row_map[0] == 0 && p.row_map[p.num_rows] == p.nnz;
  }

  std::int64_t first_row(int part) const {
    return part_begin(b_.num_rows, part, std::int64_t(parts_.size()));
  }

  /// Whether the offsets of rows [begin, end) are safe to follow.
  static bool offsets_fit(const Pattern& p, std::int64_t begin, std::int64_t end) {
    Offset falls = 0;
    for (std::int64_t row = begin; row < end; ++row) falls |= p.row_map[row + 1] < p.row_map[row];
    return falls == 0 && p.row_map[begin] >= 0 && p.row_map[end] <= p.nnz;
  }

  /// Adds up the work of some rows of A. B's offsets are not yet trusted, so the sums may wrap.
  bool read_a(Chunk& rows) const {
    const Pattern a = a_;
    if (!offsets_fit(a, rows.begin, rows.end)) return false;
    const Offset* b_row_map = b_.row_map;
    std::uint64_t total = 0;
    std::uint64_t heaviest = 0;
    std::int64_t entry = a.row_map[rows.begin];
    for (std::int64_t row = rows.begin; row < rows.end;) {
      // Short rows count as one, which spares the mispredicted ends of their loops.
      const std::int64_t later = std::min(row + tuning::survey_joined_rows, rows.end);
      row = a.row_map[later] - entry <= tuning::survey_joined_entries ? later : row + 1;
      std::uint64_t sum = 0;
      const std::int64_t end = a.row_map[row];
#pragma GCC unroll 4
      for (; entry < end; ++entry) {
        const auto pick = Unsigned(a.entries[entry]);
        if (pick >= Unsigned(a.num_cols)) return false;
        sum += std::uint64_t(b_row_map[std::size_t(pick) + 1]) - std::uint64_t(b_row_map[pick]);
      }
      total += sum;
      heaviest = std::max(heaviest, sum);
    }
    total += std::uint64_t(tuning::row_work * (rows.end - rows.begin) +
                           tuning::entry_work * (entry - a.row_map[rows.begin]));
    rows.work = std::int64_t(total);
    rows.row_products = std::int64_t(heaviest);
    return true;
  }

  template <class Ops>
  bool read_b(int worker, std::span<Model<Ordinal>> records) {
    const Pattern b = b_;
    Shape* const found = shapes;
    Models models(records, tuning::shape_miss_cost);
    Part part;
    Shape last = ~Shape(0);
    const std::int64_t stop = first_row(worker + 1);
    for (std::int64_t begin = first_row(worker); begin < stop; begin += tuning::survey_tile_rows) {
      const std::int64_t end = std::min(stop, begin + tuning::survey_tile_rows);
      if (!offsets_fit(b, begin, end) || !read_tile(b, begin, end, part)) return false;
      if (found == nullptr) continue;
      for (auto row = Ordinal(begin); row < end; ++row) {
        const Shape shape = found[row] = find_shape<Ops>(b, row, models);
        part.distinct += shape >= make_shape(row, 0);
        part.repeated += std::exchange(last, shape) == shape;
      }
    }
    parts_[std::size_t(worker)] = part;
    return true;
  }

  /// Compares neighbouring entries regardless of rows, in loops that vectorise, and then corrects
  /// for the pairs that straddle two rows.
  static bool read_tile(const Pattern& b, std::int64_t begin, std::int64_t end, Part& part) {
    const std::int64_t first = b.row_map[begin];
    const std::int64_t stop = b.row_map[end];
    if (first == stop) return true;

    auto highest = Unsigned(b.entries[first]);
    Offset falls = 0;
    Offset words = 1;
    for (std::int64_t l = first + 1; l < stop; ++l) {
      highest = std::max(highest, Unsigned(b.entries[l]));
      falls += b.entries[l] <= b.entries[l - 1];
      words += Unsigned(b.entries[l] ^ b.entries[l - 1]) >= 32;
    }
    for (std::int64_t row = begin + 1; row < end; ++row) {
      const std::int64_t l = b.row_map[row];
      if (l == first || l == b.row_map[row + 1]) continue;
      falls -= b.entries[l] <= b.entries[l - 1];
      words += Unsigned(b.entries[l] ^ b.entries[l - 1]) < 32;
    }
    part.words += words;
    part.sorted = part.sorted && falls == 0;
    return highest < Unsigned(b.num_cols);
  }

  Pattern a_;
  Pattern b_;
  std::span<Chunk> blocks_;
  std::span<Part> parts_;
  Part whole_;
  std::int64_t heaviest_ = 0;
};

}  // namespace weft::detail::host
