// Seeded random matrices. Their values have small whole numbers for both parts, none of them zero,
// so a product is exact in every scalar type and in any order, and a lost term shows. Rows are
// sorted and free of repeats unless a function says otherwise.
#pragma once

#include <support/host_matrix.hpp>

#include <random>

namespace weft::test {

class Generator {
 public:
  explicit Generator(std::uint64_t seed) : bits_(seed) {}

  /// From `least` to `most`, both included.
  Index between(Index least, Index most);
  /// From 1 to `most`, with each power of two as likely as the next.
  Index any_scale(Index most);
  Value value();
  /// `length` distinct columns out of the `span` that start at `first`.
  Row row(Index length, Index first, Index span);

  /// Row lengths from `shortest` to `longest`, at most num_cols.
  HostMatrix uniform(Index num_rows, Index num_cols, Index shortest, Index longest);
  /// Row lengths and column counts that both follow a power law, with some empty rows.
  HostMatrix power_law(Index num_rows, Index num_cols, Index longest);
  /// `percent` of the places within `half_width` of the diagonal.
  HostMatrix banded(Index num_rows, Index num_cols, Index half_width, Index percent = 100);
  /// A square of dense blocks of `smallest` to `largest` rows, up to `neighbours` to a block row.
  HostMatrix blocks(Index block_rows, Index smallest, Index largest, Index neighbours);
  /// A grid's 7-point stencil, or its 27-point one with `corners`.
  HostMatrix stencil(Index nx, Index ny, Index nz, bool corners);

  /// The same columns in the same order, scattered over `num_cols`.
  HostMatrix widened(HostMatrix a, Index num_cols);
  /// `percent` of the rows in random order.
  HostMatrix shuffled(const HostMatrix& a, Index percent = 100);
  /// `percent` of the entries followed by one to three more in the same column.
  HostMatrix with_repeats(const HostMatrix& a, Index percent);
  HostMatrix with_new_values(HostMatrix a);
  /// Values of full precision and mixed sizes, whose sums depend on their order.
  HostMatrix with_fractions(HostMatrix a);

 private:
  bool chance(Index percent) { return between(1, 100) <= percent; }

  std::mt19937_64 bits_;
};

}  // namespace weft::test
