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
  explicit Models(std::span<Model<Ordinal>> records, int miss_cost = 1)
      : records_(records), last_(records.data()), miss_cost_(miss_cost) {
    std::fill(records.begin(), records.end(), Model<Ordinal>{.successor = last_});
  }

  bool worth_trying() {
    if (credit_ > 0) return true;
    if (--credit_ < -tuning::search_pause) credit_ = patience();
    return false;
  }

  /// An earlier row of the same length that `matches`, or else a new record of this one. item(i) is
  /// equal for rows that match.
  template <class Matches, class Item>
  Model<Ordinal>& find(Ordinal row, const Ordinal* entries, std::int64_t length, Ordinal origin,
                       const Matches& matches, const Item& item) {
    // Finding the rows of a block pays even where nothing else matches.
    const auto credit_for = [&](const Model<Ordinal>& model, int short_credit) {
      return (length >= tuning::least_long_row ? tuning::long_hit_credit : short_credit) +
             (&model == last_ && origin == last_origin_ ? miss_cost_ : 0);
    };
    const auto accept = [&](Model<Ordinal>& model) {
      return model.length == length && matches(model);
    };
    if (accept(*last_->successor)) {
      earn(credit_for(*last_->successor, 1));
      last_origin_ = origin;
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
    earn(known ? credit_for(*model, 0) : -miss_cost_);
    last_origin_ = origin;
    last_->successor = model;
    return *(last_ = model);
  }

 private:
  int patience() const { return miss_cost_ * tuning::search_patience; }
  void earn(int credit) { credit_ = std::min(credit_ + credit, 16 * patience()); }

  std::span<Model<Ordinal>> records_;
  Model<Ordinal>* last_;
  Ordinal last_origin_ = -1;
  int miss_cost_;
  int credit_ = 4 * patience();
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
