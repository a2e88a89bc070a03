// What a SpGEMM back end provides to the engine.
#pragma once

#include <weft/core/memory.hpp>
#include <weft/core/raw_csr.hpp>
#include <weft/core/result.hpp>

#include <memory>

namespace weft::detail {

/// The engine has matched the shapes and dealt with operands that have no entries. The back end
/// must still check what the arrays hold before it relies on them. All its memory comes from the
/// ledger that it was made with. The engine fences `exec` after multiply and symbolic.
template <class Space, class Scalar, class Offset, class Ordinal>
class SpgemmKernels {
 public:
  using Pattern = RawPattern<Offset, Ordinal>;
  using Csr = RawCsr<Scalar, Offset, Ordinal>;

  SpgemmKernels() = default;
  SpgemmKernels(const SpgemmKernels&) = delete;
  SpgemmKernels& operator=(const SpgemmKernels&) = delete;
  virtual ~SpgemmKernels() = default;

  /// Allocates and fills all three arrays of C. Drops any plan; may keep workspace.
  virtual void multiply(const Space& exec, const Csr& a, const Csr& b,
                        Result<Offset, Ordinal>& c) = 0;

  /// Allocates and fills C's row_map and entries, and builds the plan. The plan points into none
  /// of the three matrices, whose arrays may be freed and replaced by equal ones.
  virtual void symbolic(const Space& exec, const Pattern& a, const Pattern& b,
                        Result<Offset, Ordinal>& c) = 0;

  /// Overwrites C's values, for the patterns of the last symbolic call. It allocates nothing and
  /// does not wait for the device.
  virtual void numeric(const Space& exec, const Csr& a, const Csr& b, const Pattern& c,
                       Scalar* c_values) = 0;
};

/// The native GPU kernels can also refill a pattern that a vendor library has computed.
template <class Space, class Scalar, class Offset, class Ordinal>
class GpuSpgemmKernels : public SpgemmKernels<Space, Scalar, Offset, Ordinal> {
 public:
  using Pattern = RawPattern<Offset, Ordinal>;

  /// Builds the plan for numeric, given that `c` is the sorted pattern of a·b.
  virtual void plan(const Space& exec, const Pattern& a, const Pattern& b, const Pattern& c) = 0;
};

/// Each back end is compiled apart, behind a factory.
template <class Space, class Scalar, class Offset, class Ordinal>
struct HostSpgemmFactory {
  static std::unique_ptr<SpgemmKernels<Space, Scalar, Offset, Ordinal>> make(MemoryLedger& ledger);
};

template <class Space, class Scalar, class Offset, class Ordinal>
struct GpuSpgemmFactory {
  static std::unique_ptr<GpuSpgemmKernels<Space, Scalar, Offset, Ordinal>> make(
      MemoryLedger& ledger);
};

template <class Space, class Scalar, class Offset, class Ordinal>
struct VendorSpgemmFactory {
  static std::unique_ptr<SpgemmKernels<Space, Scalar, Offset, Ordinal>> make(MemoryLedger& ledger);
};

}  // namespace weft::detail
