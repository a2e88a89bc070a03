// The pattern side of the GPU's masked product, compiled once for all scalar types.
#pragma once

#include <weft/core/result.hpp>
#include <weft/core/sorted_rows.hpp>
#include <weft/masked/gpu/dots.hpp>
#include <weft/masked/gpu/tiles.hpp>
#include <weft/masked/problem.hpp>

#include <optional>

namespace weft::detail::masked {

inline bool is_budgeted(const MemoryLedger& ledger) {
  return ledger.available() + ledger.held() != ~std::size_t(0);
}

/// A copy of an operand in another order, with room for its values.
template <class Space, class Offset, class Ordinal>
struct Reordered {
  SortedRows<Space, Offset, Ordinal> order;
  void* values;
};

/// A complement's pattern is found row by row. Otherwise C is a selection of *candidates*: the
/// mask's places, or the entries of the whole product.
template <class Space, class Offset, class Ordinal>
class GpuPlanner {
 public:
  using Pattern = RawPattern<Offset, Ordinal>;
  using Problem = MaskedProblem<Offset, Ordinal>;
  using Copy = Reordered<Space, Offset, Ordinal>;

  GpuPlanner(MemoryLedger& ledger, int scalar_bytes)
      : scalar_bytes_(scalar_bytes),
        operands_(ledger, "weft::masked::operands"),
        places_(ledger, "weft::masked::places") {}

  /// Checks the three patterns, and lists the dot products of the mask's places. False if the whole
  /// product would be faster, and `may_filter` allows it.
  bool list_mask(const Space& exec, const Problem& problem, bool may_filter);

  /// Checks the three patterns, writes that of a complement, and cuts it into tiles. False, with
  /// only C's offsets allocated, if some rows are so long that the whole product would be far
  /// faster, and `may_filter` allows it.
  bool find_complement(const Space& exec, const Problem& problem, bool may_filter,
                       Result<Offset, Ordinal>& c);

  /// Flags the candidates that a product reaches.
  void find_reached(const Space& exec, const Pattern& a) const;

  /// Lists the dot products of C's places in place of the mask's.
  void list_result(const Space& exec, const Pattern& a, const Pattern& c);

  /// Makes the whole product's entries the candidates, and flags those that the mask keeps.
  /// The mask must be valid.
  void filter(const Space& exec, const Problem& problem, const Pattern& whole);

  /// Writes C's pattern, and turns the flags into each candidate's place in it.
  void select(const Space& exec, Result<Offset, Ordinal>& c) const;

  void clear() noexcept;

  /// Room for a sum for each candidate.
  void* take_sums() { return places_.take<std::byte>(dots.places * scalar_bytes_); }

  const Ordinal* a_entries(const Pattern& a) const {
    return sorted_a ? sorted_a->order.pattern.entries : a.entries;
  }

  /// The value kernels read these copies. B's by columns is made from its sorted one, if it has
  /// one.
  std::optional<Copy> sorted_a, sorted_b, b_by_columns;
  DotList<Offset, Ordinal> dots;
  Tiles<Offset, Ordinal> tiles;
  Pattern candidates;
  Offset* selection = nullptr;

 private:
  /// Checks the patterns, and returns them with the rows of B, of the mask and perhaps of A sorted.
  Problem sort_operands(const Space& exec, Problem problem, bool sorts_a);
  Copy copy_of(const SortedRows<Space, Offset, Ordinal>& order);
  /// Ends the last plan. Under a budget, its blocks must not be in the way of the next.
  void restart();

  int scalar_bytes_;
  Arena operands_;
  Arena places_;
  Columns<Offset, Ordinal> columns_;
};

}  // namespace weft::detail::masked
