// What is prepared for applying one pattern in one orientation. It is compiled once for all scalar
// types.
#pragma once

#include <weft/apply/rows.hpp>

namespace weft::detail::applying {

template <class Space, class Offset, class Ordinal>
class Plan {
 public:
  using Pattern = RawPattern<Offset, Ordinal>;

  explicit Plan(MemoryLedger& ledger) : arena_(ledger, "weft::apply::plan") {}

  /// Called once. `a` is valid and has entries. Unless it is `fixed` or transposed, the kernels
  /// will read its own arrays, which may then change.
  void build(const Space& exec, const Pattern& a, BlockShape stored_block, bool transposed,
             bool fixed, int task_bits);

  template <bool blocked, class Scalar>
  Rows<Scalar, Offset, Ordinal, blocked> rows(const Scalar* values, bool conjugated) const {
    return {pattern, values, sources, narrow_columns, block, conjugated};
  }

  struct Findings {
    int fault;
    int has_parts;
  };

  Pattern pattern;
  BlockShape block;
  const Offset* sources = nullptr;
  std::uint16_t* narrow_columns = nullptr;
  Task* tasks = nullptr;
  std::int64_t task_count = 0;
  bool has_parts = false;
  /// For each task; zero between calls.
  int* arrivals = nullptr;
  Findings* findings = nullptr;

 private:
  Arena arena_;
};

}  // namespace weft::detail::applying
