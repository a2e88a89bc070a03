// The patterns of a masked product, as the kernels get them.
#pragma once

#include <weft/core/error.hpp>
#include <weft/core/pattern_checks.hpp>
#include <weft/masked/keep.hpp>

namespace weft::detail {

/// The shapes agree. What the arrays hold is not yet checked.
template <class Offset, class Ordinal>
struct MaskedProblem {
  RawPattern<Offset, Ordinal> a, b, m;
  Keep keep = Keep::mask;

  /// The kernels never see such a problem, so only a complement's mask may have no entries.
  bool is_empty() const { return a.nnz == 0 || b.nnz == 0 || (m.nnz == 0 && keep == Keep::mask); }

  template <class Space>
  void validate(const Space& exec) const {
    using Checks = PatternChecks<typename Space::execution_space, Offset, Ordinal>;
    Checks::validate(exec, a, "A");
    Checks::validate(exec, b, "B");
    Checks::validate(exec, m, "M");
  }

  /// Names the fault that a kernel has noticed.
  template <class Space>
  [[noreturn]] void reject(const Space& exec) const {
    validate(exec);
    throw Error(ErrorCode::malformed_matrix,
                "A, B or M changed during the call; finish writing them first");
  }
};

}  // namespace weft::detail
