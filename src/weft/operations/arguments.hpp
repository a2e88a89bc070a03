// The operations' arguments as the precompiled code sees them, and the checks of their sizes.
#pragma once

#include <weft/core/bsr_traits.hpp>
#include <weft/core/raw_dense.hpp>

#include <span>

namespace weft {

/// What prune drops: the entries that either rule picks. By default, those that are zero.
struct Pruning {
  /// Drops entries of at most this magnitude.
  double threshold = 0;
  /// Drops the smallest entries, up to this percentage of all. Entries of equal magnitude stay or
  /// go together, so a symmetric matrix stays symmetric.
  double percent = 0;
  /// Spares the stored entries of the main diagonal.
  bool keep_diagonal = false;
};

namespace detail {

/// The entries whose column minus row lies from `lowest` through `highest`.
struct Band {
  std::int64_t lowest = std::numeric_limits<std::int64_t>::min();
  std::int64_t highest = std::numeric_limits<std::int64_t>::max();
};

/// Each array of indices poses as a pattern without offsets, which a PlanGuard can identify.
template <class Offset, class Ordinal>
struct RawTriplets {
  RawPattern<Offset, Ordinal> rows;
  RawPattern<Offset, Ordinal> columns;
};

/// `extents.row_map` is the number of row indices.
void check_triplets(Extents extents, const char* operation);
/// Throws unless `name` is empty or has an element for each of A's `count` rows or columns.
void check_length(const char* name, std::size_t length, std::int64_t count, const char* noun);
void check_pruning(const Pruning& pruning);
void check_divisible(std::int64_t num_rows, std::int64_t num_cols, BlockShape block);
/// Throws unless a result of this many rows and columns of blocks has ordinals up to `most`.
void check_ordinals(std::int64_t num_rows, std::int64_t num_cols, BlockShape block,
                    std::int64_t most);

}  // namespace detail
}  // namespace weft
