// One worker's share of the two passes over C's rows. The first counts each row and, where that is
// cheaper than finding it again, keeps its columns and map. The second writes the pattern of C.
#pragma once

#include <weft/spgemm/host/bit_rows.hpp>
#include <weft/spgemm/host/listed_rows.hpp>
#include <weft/spgemm/host/row_mapper.hpp>
#include <weft/spgemm/host/short_rows.hpp>
#include <weft/spgemm/host/tiny_rows.hpp>
#include <weft/spgemm/host/twins.hpp>

namespace weft::detail::host {

template <class Ops, class Offset, class Ordinal>
class CountPass {
 public:
  CountPass(const Operands<Offset, Ordinal>& operands, WordTable<Ordinal>& table, const Plan& plan,
            const KeptRows<Ordinal>& kept, std::span<Model<Ordinal>> twins, Pool& columns,
            Pool& maps)
      : operands_(operands),
        table_(table),
        plan_(plan),
        kept_(kept),
        seeks_twins_(!twins.empty()),
        twins_(twins),
        columns_(columns),
        maps_(maps),
        mapper_(operands, table) {}

  /// Leaves in `row_map` the end of each row, counted from the chunk's start.
  void run(Chunk& chunk, Offset* row_map) {
    const RawPattern<Offset, Ordinal> a = operands_.a;
    chunk.scattered = scattered_ = is_scattered(operands_, chunk);
    mapper_.expect_scattered(scattered_);
    std::int64_t total = 0;
    std::int64_t count = 0;
    std::int64_t last_length = -1;
    for (std::int64_t row = chunk.begin, stop = chunk.end; row < stop; ++row) {
      const Ordinal* picks = a.entries + a.row_map[row];
      const std::int64_t length = a.row_map[row + 1] - a.row_map[row];
      if (length == 0) {
        count = 0;
        record(row, {});
      } else if (picks[0] == picks[-std::max<std::int64_t>(last_length, 0)] &&
                 length == last_length &&
                 Ops::equal_shifted(picks, picks - length, length, Ordinal(0))) {
        share(row, row - 1, 0, true);
      } else {
        Model<Ordinal>* twin =
            seeks_twins_ && twins_.worth_trying()
                ? &find_twin(operands_.shapes, Ordinal(row), picks, length, twins_)
                : nullptr;
        if (twin != nullptr && twin->row != row) {
          count = twin->count;
          share(row, twin->row, first_column(operands_.shapes[picks[0]]) - twin->origin, false);
        } else {
          count = describe(row, a.row_map[row], a.row_map[row + 1],
                           twin != nullptr || operands_.blocked);
          if (twin != nullptr) twin->count = Ordinal(count);
        }
      }
      last_length = length;
      total += count;
      row_map[row + 1] = Offset(total);
    }
    chunk.entries = total;
  }

 private:
  struct Found {
    Method method = Method::ranked;
    const std::byte* map = nullptr;
    const Ordinal* columns = nullptr;
  };

  void record(std::int64_t row, const Found& found, Ordinal shift = 0, bool repeats = false) {
    if (plan_.rows == nullptr) return;
    plan_.rows[row] = {found.method, repeats};
    plan_.maps[row] = found.map;
    kept_.columns[row] = found.columns;
    kept_.shifts[row] = shift;
  }

  void share(std::int64_t row, std::int64_t with, Ordinal shift, bool repeats) {
    if (plan_.rows == nullptr) return;
    record(row, {plan_.rows[with].method, plan_.maps[with], kept_.columns[with]},
           repeats ? kept_.shifts[with] : shift, repeats);
  }

  /// Records the row made of A's entries [begin, end), and returns its count.
  std::int64_t describe(std::int64_t row, std::int64_t begin, std::int64_t end,
                        bool may_be_shared) {
    int count = -1;
    if constexpr (Ops::has_vectors) {
      if (operands_.bits.words != nullptr) {
        count = Ops::call([=, this] { return describe_with(bits_, row, begin, end); });
      } else if (short_.expected()) {
        count = Ops::call([=, this] { return describe_with(short_, row, begin, end); });
      }
      if (count < 0) count = describe_with(tiny_, row, begin, end);
    } else if (operands_.bits.words != nullptr) {
      count = Ops::call([=, this] { return describe_joined(row, begin, end); });
    }
    if (count < 0) count = Ops::call([=, this] { return describe_listed(row, begin, end); });
    if (count >= 0) return count;
    return Ops::call([=, this] { return describe_other(row, begin, end, may_be_shared); });
  }

  /// The same by one of the ways that give masks, or -1 if it does not apply.
  template <class Way>
  int describe_with(Way& way, std::int64_t row, std::int64_t begin, std::int64_t end) {
    const int most = way.select(operands_, begin, end, scattered_);
    if (most < 0) return -1;
    const int length = int(end - begin);
    auto* columns = columns_.template room<Ordinal>(most);
    auto* masks = maps_.template room<std::byte>(length * mask_stride(most));
    if (columns == nullptr || masks == nullptr) return -1;
    const int count = way.describe(operands_, row, most, columns, masks);
    columns_.template keep<Ordinal>(count);
    maps_.template keep<std::byte>(length * mask_stride(count));
    record(row, {Method::masks, masks, columns});
    if (std::is_same_v<Way, TinyRows<Ops>> && most > tuning::most_unsifted_products) {
      short_.note_row(operands_, length, most, count);
    }
    return count;
  }

  /// From B's bits where there are no masks, and so without a map.
  int describe_joined(std::int64_t row, std::int64_t begin, std::int64_t end) {
    const int count = bits_.select(operands_, begin, end);
    auto* columns = columns_.template room<Ordinal>(count);
    if (columns != nullptr) {
      columns_.template keep<Ordinal>(count);
      bits_.list(columns);
    }
    record(row, {Method::ranked, nullptr, columns});
    return count;
  }

  /// With slots, or -1 if the row cannot be listed.
  int describe_listed(std::int64_t row, std::int64_t begin, std::int64_t end) {
    const int products = listed_.select(operands_, begin, end, scattered_);
    if (products < 0) return -1;
    auto* columns =
        columns_.template room<Ordinal>(std::min(products, tuning::most_listed_entries));
    auto* slots = maps_.template room<std::uint16_t>(products);
    if (columns == nullptr || slots == nullptr) return -1;
    const int count = listed_.describe(operands_, products, columns, slots);
    if (count < 0) return -1;
    columns_.template keep<Ordinal>(count);
    maps_.template keep<std::uint16_t>(products);
    record(row, {Method::narrow_slots, reinterpret_cast<const std::byte*>(slots), columns});
    return count;
  }

  std::int64_t describe_other(std::int64_t row, std::int64_t begin, std::int64_t end,
                              bool may_be_shared) {
    const std::int64_t products = mapper_.select(begin, end);
    mapper_.mark();
    const std::int64_t count = table_.count_columns();
    if constexpr (Ops::has_vectors) short_.note_row(operands_, end - begin, products, count);
    listed_.note_row(operands_, products, count);
    const Method method = mapper_.method_for(count);
    const bool worth_keeping =
        count <= tuning::most_kept_entries || products >= tuning::least_kept_compression * count;
    Found found;
    if (auto* columns = worth_keeping ? columns_.template room<Ordinal>(count) : nullptr) {
      columns_.template keep<Ordinal>(count);
      mapper_.rank(columns);
      const bool worth_mapping =
          method == Method::masks ||
          products <= (may_be_shared ? tuning::most_shared_slots : tuning::most_kept_slots);
      const std::byte* map = worth_mapping ? mapper_.write_map(method, count, maps_) : nullptr;
      found = {map != nullptr ? method : Method::ranked, map, columns};
    }
    table_.clear();
    record(row, found);
    return count;
  }

  const Operands<Offset, Ordinal> operands_;
  WordTable<Ordinal>& table_;
  const Plan plan_;
  const KeptRows<Ordinal> kept_;
  bool scattered_ = false;
  const bool seeks_twins_;
  Models<Ordinal> twins_;
  PoolWriter columns_;
  PoolWriter maps_;
  BitRows<Ops> bits_;
  ShortRows<Ops> short_;
  TinyRows<Ops> tiny_;
  ListedRows<Ops> listed_;
  RowMapper<Ops, Offset, Ordinal> mapper_;
};

template <class Ops, class Offset, class Ordinal>
class WritePass {
 public:
  WritePass(const Operands<Offset, Ordinal>& operands, WordTable<Ordinal>& table, const Plan& plan,
            const KeptRows<Ordinal>& kept, Pool& maps)
      : a_row_map_(operands.a.row_map),
        table_(table),
        plan_(plan),
        kept_(kept),
        maps_(maps),
        mapper_(operands, table) {}

  /// The offsets at both ends of the chunk are final already. With `fill`, it passes on finished
  /// rows while they are in cache; without, it completes the plan.
  void run(const Chunk& chunk, Offset* row_map, Ordinal* entries, const RowFiller<Ordinal>* fill) {
    const Offset base = row_map[chunk.begin];
    const std::int64_t stop = chunk.end;
    const KeptRows<Ordinal> kept = kept_;
    for (std::int64_t row = chunk.begin + 1; row < stop; ++row) row_map[row] += base;

    mapper_.expect_scattered(chunk.scattered);
    std::int64_t filled = chunk.begin;
    for (std::int64_t row = chunk.begin; row < stop; ++row) {
      Ordinal* columns = entries + row_map[row];
      const std::int64_t count = row_map[row + 1] - row_map[row];
      if (kept.columns != nullptr && kept.columns[row] != nullptr) {
        prefetch_onward(kept.columns[row]);
        prefetch_onward(columns);
        Ops::copy_shifted(kept.columns[row], count, kept.shifts[row], columns);
      } else if (count > 0) {
        find_again(row, columns, count);
      }
      if (fill == nullptr) {
        if (count > 0 && is_ranked(row)) add_map(row, columns, count);
        continue;
      }
      // A row left in the table goes at once, and must be the only one to need the table.
      if (row + 1 == stop || (count > 0 && is_ranked(row)) ||
          row_map[row + 1] - row_map[filled] >= tuning::fill_tile_entries) {
        (*fill)(std::exchange(filled, row + 1), row + 1, chunk.scattered, table_);
      }
    }
  }

 private:
  bool is_ranked(std::int64_t row) const {
    return plan_.rows == nullptr || plan_.rows[row].method == Method::ranked;
  }

  bool repeats(std::int64_t row) const { return plan_.rows != nullptr && plan_.rows[row].repeats; }

  void find_again(std::int64_t row, Ordinal* columns, std::int64_t count) {
    if (repeats(row)) {
      std::copy_n(columns - count, count, columns);
      return;
    }
    mapper_.select(a_row_map_[row], a_row_map_[row + 1]);
    mapper_.mark();
    mapper_.rank(columns);
  }

  /// Leaves the table empty.
  void add_map(std::int64_t row, const Ordinal* columns, std::int64_t count) {
    if (repeats(row)) {
      plan_.rows[row].method = plan_.rows[row - 1].method;
      plan_.maps[row] = plan_.maps[row - 1];
    } else if (plan_.rows != nullptr && !is_unbroken(columns, count)) {
      if (table_.empty()) {
        mapper_.select(a_row_map_[row], a_row_map_[row + 1]);
        table_.load(columns, count);
      }
      const Method method = mapper_.method_for(count);
      plan_.maps[row] = mapper_.write_map(method, count, maps_);
      if (plan_.maps[row] != nullptr) plan_.rows[row].method = method;
    }
    table_.clear();
  }

  const Offset* a_row_map_;
  WordTable<Ordinal>& table_;
  const Plan plan_;
  const KeptRows<Ordinal> kept_;
  PoolWriter maps_;
  RowMapper<Ops, Offset, Ordinal> mapper_;
};

}  // namespace weft::detail::host
