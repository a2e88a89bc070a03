// Finds rows of the same structure. Two rows of B have one shape if their columns differ by a
// constant. Two rows of A are twins if they pick rows of the same shapes at the same relative
// columns; their rows of C then differ by a constant and share a map. Hashes only propose: every
// match is verified exactly. Both sizes of B must be below 2^31.
#pragma once

#include <weft/spgemm/host/plan.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

namespace weft::detail::host {

/// A row that later ones may turn out to resemble.
template <class Ordinal>
struct Model {
  const Ordinal* entries = nullptr;
  std::int64_t length = 0;     ///< Zero in a vacant record.
  Model* successor = nullptr;  ///< What matched after it last time; grids repeat in cycles.
  std::uint32_t hash = 0;
  Ordinal row = 0;
  Ordinal origin = 0;  ///< The column that the others are relative to.
  Ordinal count = 0;   ///< For a row of A, the entries in its row of C.
};

/// The records for a worker with this many rows.
inline std::int64_t rows_to_remember(std::int64_t rows) {
  return std::int64_t(std::bit_ceil(std::uint64_t(std::min(rows, tuning::remembered_rows))));
}

/// One worker's memory of rows. It stops searching while that does not pay, and tries again later.
template <class Ordinal>
class Models {
 public:
  explicit Models(std::span<Model<Ordinal>> records) : records_(records), last_(records.data()) {
    std::fill(records.begin(), records.end(), Model<Ordinal>{.successor = last_});
  }

  bool worth_trying() {
    if (credit_ > 0) return true;
    if (--credit_ < -tuning::search_pause) credit_ = tuning::search_patience;
    return false;
  }

  /// An earlier row of the same length that `matches`, or else a new record of this one. item(i) is
  /// equal for rows that match.
  template <class Matches, class Item>
  Model<Ordinal>& find(Ordinal row, const Ordinal* entries, std::int64_t length, Ordinal origin,
                       const Matches& matches, const Item& item) {
    const bool is_long = length >= tuning::least_long_row;
    const auto accept = [&](Model<Ordinal>& model) {
      return model.length == length && matches(model);
    };
    if (accept(*last_->successor)) {
      earn(is_long ? tuning::long_hit_credit : 1);
      return *(last_ = last_->successor);
    }

    std::uint64_t sum = 0;
    for (std::int64_t i = 0; i < length; ++i) sum = std::rotl(sum, 23) + item(i) * golden_ratio;
    const auto hash = std::uint32_t((sum ^ sum >> 29) * golden_ratio >> 32);
    Model<Ordinal>* model = nullptr;
    bool known = false;
    for (std::uint32_t probe = 0; probe < tuning::search_probes && !known; ++probe) {
      model = &records_[(hash + probe) & (records_.size() - 1)];
      if (model->length == 0) break;
      known = model->hash == hash && accept(*model);
    }
    if (!known) *model = {entries, length, model, hash, row, origin, 0};
    earn(!known ? -1 : is_long ? tuning::long_hit_credit : 0);
    last_->successor = model;
    return *(last_ = model);
  }

 private:
  void earn(int credit) { credit_ = std::min(credit_ + credit, 16 * tuning::search_patience); }

  std::span<Model<Ordinal>> records_;
  Model<Ordinal>* last_;
  int credit_ = 4 * tuning::search_patience;
};

/// The shape of a valid row of B.
template <class Ops, class Offset, class Ordinal>
Shape find_shape(const RawPattern<Offset, Ordinal>& b, Ordinal row, Models<Ordinal>& models) {
  const Ordinal* columns = b.entries + b.row_map[row];
  const std::int64_t length = b.row_map[row + 1] - b.row_map[row];
  // Empty rows have a model of their own. Their number moves with their neighbours' columns.
  if (length == 0) return make_shape(b.num_rows, row);
  const Ordinal first = columns[0];
  if (length < tuning::least_always_shaped && !models.worth_trying()) return make_shape(row, first);
  const auto matches = [=](const Model<Ordinal>& model) {
    return Ops::equal_shifted(columns, model.entries, length, Ordinal(first - model.origin));
  };
  const auto item = [=](std::int64_t i) { return std::uint64_t(columns[i] - first); };
  return make_shape(models.find(row, columns, length, first, matches, item).row, first);
}

/// An earlier twin of the row of A that picks these rows of B, at least one; or else a new record
/// of the row, for the caller to put the count in.
template <class Ordinal>
Model<Ordinal>& find_twin(const Shape* shapes, Ordinal row, const Ordinal* picks,
                          std::int64_t length, Models<Ordinal>& models) {
  const Ordinal origin = first_column(shapes[picks[0]]);
  const auto matches = [=](const Model<Ordinal>& model) {
    const auto shift = Shape(std::int64_t(origin) - model.origin);
    for (std::int64_t k = 0; k < length; ++k) {
      if (shapes[picks[k]] - shapes[model.entries[k]] != shift) return false;
    }
    return true;
  };
  const auto item = [=](std::int64_t k) { return shapes[picks[k]] - Shape(origin); };
  return models.find(row, picks, length, origin, matches, item);
}

}  // namespace weft::detail::host
