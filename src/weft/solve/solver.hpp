// What a back end provides for the solves with one triangle.
#pragma once

#include <weft/core/memory.hpp>
#include <weft/solve/steps.hpp>

#include <memory>

namespace weft::detail::solving {

/// It is made from a Half that has rows, and that Half's `sources`: entry k has the value
/// sources[k], or if they are null the value k.
template <class Space, class Scalar, class Offset, class Ordinal>
class Solver {
 public:
  virtual ~Solver() = default;

  /// Whether a solve reads the Half and the sources again.
  virtual bool reads_pattern() const = 0;
  /// The step has columns. Unless its diagonal is a unit one, every row stores it.
  virtual void solve(const Space& exec, const Half<Offset, Ordinal>& half, const Offset* sources,
                     const Substitution<Scalar>& step) = 0;
  /// Waits for the last solve, and returns its first zero pivot.
  virtual Fault fault(const Space& exec) const = 0;
};

template <class Space, class Scalar, class Offset, class Ordinal>
struct VendorSolverFactory {
  static std::unique_ptr<Solver<Space, Scalar, Offset, Ordinal>> make(
      const Space& exec, const Half<Offset, Ordinal>& half, MemoryLedger& ledger);
};

/// to = α·from.
template <class Scalar>
struct CopyScaled {
  RawDense<Scalar> to;
  RawDense<const Scalar> from;
  Scalar alpha;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    const auto at = to.piece_at(i, to.num_cols);
    const Scalar& value = from(at.row, at.place);
    to(at.row, at.place) = alpha == Scalar(1) ? value : alpha * value;
  }
};

}  // namespace weft::detail::solving
