// Where each entry of A + B comes from. It knows no scalar.
#pragma once

#include <weft/core/result.hpp>
#include <weft/core/sorted_rows.hpp>
#include <weft/spadd/tiles.hpp>

#include <array>
#include <optional>

namespace weft::detail {

/// What errors call the two operands.
using OperandNames = std::array<const char*, 2>;

template <class Space, class Offset, class Ordinal>
class SumPlan {
 public:
  using Pattern = RawPattern<Offset, Ordinal>;
  using Sorted = SortedRows<Space, Offset, Ordinal>;

  SumPlan(MemoryLedger& ledger, const OperandNames& names)
      : arena_(ledger, "weft::spadd_plan"), names_(names) {}

  /// Checks and matches two operands of one shape, and allocates C's row_map and entries.
  void build(const Space& exec, const Pattern& a, const Pattern& b, Result<Offset, Ordinal>& c);
  /// Fills those two arrays. Call it at most once, while the operands of build() still exist.
  void write_pattern(const Space& exec) const;

  const sums::Tiles& tiles() const { return tiles_; }
  /// What was merged: the operands, or their sorted copies.
  const sums::Operands<Offset, Ordinal>& merged() const { return merged_; }
  /// The sorted copy of operand 0 or 1, if it needed one.
  const std::optional<Sorted>& sorted(std::size_t operand) const { return sorted_[operand]; }
  /// What is taken from it lasts until the next build().
  Arena& arena() { return arena_; }

 private:
  /// The sum's count of entries; nothing if an operand is malformed, unsorted or has repeats.
  std::optional<std::int64_t> match(const Space& exec, const Pattern& a, const Pattern& b);
  Pattern in_order(const Space& exec, std::size_t operand, const Pattern& pattern);

  Arena arena_;
  OperandNames names_;
  sums::Tiles tiles_;
  sums::Operands<Offset, Ordinal> merged_;
  std::array<std::optional<Sorted>, 2> sorted_;
  Offset* row_map_ = nullptr;
  Ordinal* entries_ = nullptr;
};

}  // namespace weft::detail
