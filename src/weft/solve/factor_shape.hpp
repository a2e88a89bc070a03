// From the pattern of elements that is factorised to the CSR or BSR matrix that the caller gets.
#pragma once

#include <weft/core/arrays.hpp>
#include <weft/core/collectives.hpp>
#include <weft/core/result.hpp>
#include <weft/solve/half.hpp>

namespace weft::detail::solving {

/// Calls visit(row, entry, its place in the row) for a pattern that has rows.
template <class Offset, class Ordinal, class Visit>
struct EachEntry {
  const Offset* row_map;
  int lane_bits;
  Visit visit;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t thread) const {
    const auto row = Ordinal(thread >> lane_bits);
    const Offset begin = row_map[row];
    const std::int64_t length = row_map[row + 1] - begin;
    for (std::int64_t j = thread & ((1 << lane_bits) - 1); j < length; j += 1 << lane_bits) {
      visit(row, begin + j, j);
    }
  }
};

template <class Space, class Offset, class Ordinal, class Visit>
void for_each_entry(const Space& exec, const char* label, const RawPattern<Offset, Ordinal>& p,
                    const Visit& visit) {
  const int lane_bits = log2_of(lanes_per_row<Space>(p, 1));
  Kokkos::parallel_for(label, indices(exec, std::int64_t(p.num_rows) << lane_bits),
                       EachEntry<Offset, Ordinal, Visit>{p.row_map, lane_bits, visit});
}

/// Allocates and fills the factor's pattern of blocks: all of them, or for Cholesky those through
/// the diagonal, which every row stores.
template <class Space, class Offset, class Ordinal>
void shape_factor(const Space& exec, const Half<Offset, Ordinal> half, int size, bool cholesky,
                  Result<Offset, Ordinal>& f) {
  const std::int64_t rows = f.pattern().num_rows;
  Offset* row_map = f.allocate_row_map();
  Offset nnz = half.pattern.nnz / size / size;
  if (cholesky) {
    prefix_sums(
        exec, rows, row_map, KOKKOS_LAMBDA(std::int64_t i) {
          return (size == 1 ? half.below[i] : half.below[i * size] / size) + 1;
        });
    nnz = read_back(exec, row_map + rows);
  } else {
    Kokkos::parallel_for(
        "weft::factor::rows", indices(exec, rows + 1), KOKKOS_LAMBDA(std::int64_t i) {
          const Offset begin = half.pattern.row_map[i * size];
          row_map[i] = size == 1 ? begin : begin / size / size;
        });
  }
  Ordinal* entries = f.allocate_entries(nnz);
  if (nnz == 0) return;
  if (size == 1 && !cholesky) {
    return Kokkos::parallel_for(
        "weft::factor::entries", indices(exec, nnz),
        KOKKOS_LAMBDA(std::int64_t k) { entries[k] = half.pattern.entries[k]; });
  }
  for_each_entry(
      exec, "weft::factor::entries", f.pattern(),
      KOKKOS_LAMBDA(Ordinal row, std::int64_t k, std::int64_t j) {
        const Ordinal column = half.pattern.entries[half.pattern.row_map[row * size] + j * size];
        entries[k] = size == 1 ? column : column / size;
      });
}

/// Moves the factor's elements into its blocks, with zeros above a Cholesky factor's diagonal.
template <class Space, class Scalar, class Offset, class Ordinal>
void pack_blocks(const Space& exec, const Half<Offset, Ordinal> half, const Scalar* elements,
                 int size, bool cholesky, const RawPattern<Offset, Ordinal>& blocks,
                 Scalar* values) {
  for_each_entry(
      exec, "weft::factor::pack", blocks,
      KOKKOS_LAMBDA(Ordinal block_row, std::int64_t k, std::int64_t place) {
        for (int i = 0; i < size; ++i) {
          const Ordinal row = block_row * size + i;
          for (int j = 0; j < size; ++j) {
            const std::int64_t own = place * size + j;
            values[(k * size + i) * size + j] = cholesky && own > half.below[row]
                                                    ? Scalar()
                                                    : elements[half.pattern.row_map[row] + own];
          }
        }
      });
}

}  // namespace weft::detail::solving
