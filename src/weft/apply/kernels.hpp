// What a back end provides for applying one pattern in one orientation.
#pragma once

#include <weft/apply/engine.hpp>

namespace weft::detail::applying {

/// The engine has matched the shapes, and dealt with operands that give no terms.
template <class Space, class Scalar, class Offset, class Ordinal>
class Kernels {
 public:
  using Operand = RawApplied<Scalar, Offset, Ordinal>;

  virtual ~Kernels() = default;

  /// Whether the calls on `a` rely on what its pattern held at the first of them. If not, they
  /// check the pattern as they read it.
  virtual bool remembers_pattern(const Operand& a, const DenseUpdate<Scalar>* update) const = 0;
  /// The pattern was valid at the first call, and all calls have the same arrays for it.
  virtual void multiply(const Space& exec, const Operand& a, const DenseUpdate<Scalar>& update) = 0;
  virtual void sample(const Space& exec, const Operand& c, const SampledUpdate<Scalar>& update) = 0;
  /// Waits for the device, and tells whether the last call met an invalid pattern.
  virtual bool found_fault(const Space& exec) const = 0;
};

template <class Space, class Scalar, class Offset, class Ordinal>
struct VendorFactory {
  static std::unique_ptr<Kernels<Space, Scalar, Offset, Ordinal>> make(MemoryLedger& ledger);
};

}  // namespace weft::detail::applying
