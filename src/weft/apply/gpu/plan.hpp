// What is prepared for applying one pattern in one orientation. It is compiled once for all scalar
// types.
#pragma once

#include <weft/apply/gpu/records.hpp>
#include <weft/core/memory.hpp>

#include <map>
#include <optional>

namespace weft::detail::applying {

template <class Space, class Offset, class Ordinal>
class Plan {
 public:
  /// `a` is valid and has entries. Unless it is `fixed` or transposed, the kernels will read its
  /// own arrays, which may then change.
  Plan(const Space& exec, const RawPattern<Offset, Ordinal>& a, BlockShape block, bool transposed,
       bool fixed, MemoryLedger& ledger);

  /// Each is made when it is first asked for.
  const Tasks& tasks(const Space& exec, CutRule rule);
  const Records& records(const Space& exec, const Tasks& staged);

  const Rows<Offset, Ordinal>& rows() const { return rows_; }
  bool may_change() const { return may_change_; }
  /// Kernels set it when they meet an unsound pattern.
  int* fault() const { return fault_; }

 private:
  Arena arena_;
  Rows<Offset, Ordinal> rows_;
  bool may_change_;
  int* fault_;
  std::map<CutRule, Tasks> tasks_;
  std::optional<Records> records_;
};

}  // namespace weft::detail::applying
