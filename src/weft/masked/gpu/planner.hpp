// The pattern side of the GPU's masked product, compiled once for all scalar types.
#pragma once

#include <weft/core/result.hpp>
#include <weft/core/sorted_rows.hpp>
#include <weft/masked/gpu/dots.hpp>
#include <weft/masked/gpu/tiles.hpp>
#include <weft/masked/problem.hpp>
#include <weft/operations/marks.hpp>

#include <optional>

namespace weft::detail::masked {

/// A copy of an operand in another order, with room for its values.
template <class Space, class Offset, class Ordinal>
struct Reordered {
  SortedRows<Space, Offset, Ordinal> order;
  void* values;
};

enum class Method {
  mask_dots,         ///< A dot product for each place of the mask.
  mask_tiles,        ///< The products are matched against tiles of the mask.
  complement_tiles,  ///< C's pattern is found row by row, and they are matched against that.
  filter,            ///< The whole product comes first.
};

/// Except by complement_tiles, C is a selection of *candidates*: the mask's places, or the entries
/// of the whole product.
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

  /// Checks the three patterns, and prepares the fastest method: it lists dot products or cuts
  /// tiles, and for complement_tiles writes C's pattern.
  Method prepare(const Space& exec, const Problem& problem, bool may_filter,
                 Result<Offset, Ordinal>& c);

  /// Flags the candidates whose dot products have a term.
  void find_reached(const Space& exec, const Pattern& a) const;

  /// Lists the dot products or tiles of C's places in place of the mask's.
  void list_result(const Space& exec, Method method, const Pattern& a, const Pattern& c);

  /// Makes the whole product's entries the candidates, and selects those that the mask keeps.
  /// The mask must be valid.
  void filter(const Space& exec, const Problem& problem, const Pattern& whole);

  /// Selects the candidates that are flagged as reached.
  void select_reached(const Space& exec);

  void write_selected(const Space& exec, Result<Offset, Ordinal>& c) const;

  void clear() noexcept;

  /// Room for a sum for each candidate.
  void* take_sums() {
    return places_.take<std::byte>(std::int64_t(candidates.nnz) * scalar_bytes_);
  }

  const Ordinal* a_entries(const Pattern& a) const {
    return sorted_a ? sorted_a->order.pattern.entries : a.entries;
  }

  /// The value kernels read these copies. B's by columns is made from its sorted one, if it has
  /// one.
  std::optional<Copy> sorted_a, sorted_b, b_by_columns;
  DotList<Offset, Ordinal> dots;
  Tiles<Offset, Ordinal> tiles;
  Pattern candidates;
  operations::Flags reached;
  operations::Marks selection;

 private:
  /// These two return false if the whole product would be far faster, and `may_filter` allows it.
  bool list_dots(const Space& exec, const Pattern& a, const Pattern& b, std::int64_t products,
                 bool may_filter);
  bool find_complement(const Space& exec, const Problem& problem, std::int64_t products,
                       bool may_filter, Result<Offset, Ordinal>& c);
  Copy copy_of(const SortedRows<Space, Offset, Ordinal>& order);

  int scalar_bytes_;
  Arena operands_;
  Arena places_;
  Columns<Offset, Ordinal> columns_;
};

}  // namespace weft::detail::masked
