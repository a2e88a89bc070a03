// Finds rows of the same structure. Two rows of B have one shape if their columns differ by a
// constant. Two rows of A are twins if they pick rows of the same shapes at the same relative
// columns; their rows of C then differ by a constant and share a map. Hashes only propose: every
// match is verified exactly.
#pragma once

#include <weft/core/raw_csr.hpp>
#include <weft/spgemm/host/tuning.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

namespace weft::detail::host {

template <class Ordinal>
struct Shape {
  Ordinal first;  ///< The row's first column.
  Ordinal model;  ///< A row of this shape: the same for most such rows, or else the row itself.
};

/// Stops a search that does not pay, and lets it try again later.
class Patience {
 public:
  bool worth_trying() {
    if (credit_ > 0) return true;
    if (--credit_ < -tuning::search_pause) credit_ = tuning::search_patience;
    return false;
  }

  void hit() { credit_ = std::min(credit_ + 1, 16 * tuning::search_patience); }
  void miss() { --credit_; }

 private:
  int credit_ = 4 * tuning::search_patience;
};

/// The size of a direct-mapped memory for a worker with this many rows.
inline std::int64_t rows_to_remember(std::int64_t rows) {
  return std::int64_t(std::bit_ceil(std::uint64_t(std::min(rows, tuning::remembered_rows))));
}

constexpr std::uint64_t stir(std::uint64_t hash, std::uint64_t item) {
  return std::rotl(hash, 23) + item * 0x9E3779B97F4A7C15U;
}

constexpr std::size_t place_of(std::uint64_t hash, std::size_t size) {
  return ((hash ^ hash >> 29) * 0xBF58476D1CE4E5B9U >> 40) & (size - 1);
}

template <class Offset, class Ordinal>
class ShapeFinder {
 public:
  ShapeFinder(const RawPattern<Offset, Ordinal>& b, std::span<Ordinal> models)
      : b_(b), models_(models) {
    std::fill(models.begin(), models.end(), Ordinal(-1));
  }

  /// The row must be valid.
  template <class Ops>
  Shape<Ordinal> shape_of(Ordinal row) {
    const Ordinal* columns = b_.entries + b_.row_map[row];
    const std::int64_t length = b_.row_map[row + 1] - b_.row_map[row];
    if (length == 0) return {0, -1};
    const Ordinal first = columns[0];
    if (!patience_.worth_trying()) return {first, row};

    auto hash = std::uint64_t(length);
    for (const std::int64_t i : {length / 4, length / 2, length * 3 / 4, length - 1}) {
      hash = (hash << 12) + std::uint64_t(columns[i] - first);
    }
    Ordinal& model = models_[place_of(hash, models_.size())];
    if (model >= 0 && b_.row_map[model + 1] - b_.row_map[model] == length) {
      const Ordinal* known = b_.entries + b_.row_map[model];
      if (Ops::equal_shifted(columns, known, length, Ordinal(first - known[0]))) {
        patience_.hit();
        return {first, model};
      }
    }
    patience_.miss();
    model = row;
    return {first, row};
  }

 private:
  RawPattern<Offset, Ordinal> b_;
  std::span<Ordinal> models_;
  Patience patience_;
};

/// A row of A that others may turn out to be twins of.
template <class Ordinal>
struct Twin {
  const Ordinal* picks = nullptr;  ///< Its entries.
  std::int64_t length = 0;
  std::uint64_t hash = 0;
  Twin* successor = nullptr;  ///< What matched after it last time; grids repeat in cycles.
  Ordinal row = 0;
  Ordinal origin = 0;  ///< The first column of the first row that it picks.
  Ordinal count = 0;   ///< The entries in its row of C.
};

template <class Ordinal>
class TwinFinder {
 public:
  /// Finds nothing if `shapes` is null.
  TwinFinder(const Shape<Ordinal>* shapes, std::span<Twin<Ordinal>> known)
      : shapes_(shapes), known_(known), last_(known.data()) {
    std::fill(known.begin(), known.end(), Twin<Ordinal>{.successor = last_});
  }

  Ordinal origin(const Ordinal* picks) const { return shapes_[picks[0]].first; }

  /// An earlier twin of a row with at least one entry; or a new record with this row's number, for
  /// the caller to put the count in; or null.
  Twin<Ordinal>* find(Ordinal row, const Ordinal* picks, std::int64_t length) {
    if (shapes_ == nullptr || !patience_.worth_trying()) return nullptr;
    const Ordinal first = origin(picks);
    Twin<Ordinal>* twin = last_->successor;
    if (!matches(*twin, picks, length, first)) {
      std::uint64_t hash = 0;
      for (std::int64_t k = 0; k < length; ++k) {
        const Shape<Ordinal> shape = shapes_[picks[k]];
        hash = stir(hash, (std::uint64_t(shape.model) << 32) + std::uint64_t(shape.first - first));
      }
      twin = last_->successor = &known_[place_of(hash, known_.size())];
      if (twin->hash != hash || !matches(*twin, picks, length, first)) {
        *twin = {picks, length, hash, twin, row, first, 0};
        patience_.miss();
        return last_ = twin;
      }
    }
    patience_.hit();
    return last_ = twin;
  }

 private:
  bool matches(const Twin<Ordinal>& twin, const Ordinal* picks, std::int64_t length,
               Ordinal first) const {
    if (twin.length != length) return false;
    const Ordinal shift = first - twin.origin;
    for (std::int64_t k = 0; k < length; ++k) {
      const Shape<Ordinal> ours = shapes_[picks[k]];
      const Shape<Ordinal> theirs = shapes_[twin.picks[k]];
      if (ours.model != theirs.model) return false;
      if (ours.first - theirs.first != shift && ours.model >= 0) return false;
    }
    return true;
  }

  const Shape<Ordinal>* shapes_;
  std::span<Twin<Ordinal>> known_;
  Twin<Ordinal>* last_;
  Patience patience_;
};

}  // namespace weft::detail::host
