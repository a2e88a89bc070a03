// A·B on one back end, for any operation that has a product among its steps.
#pragma once

#include <weft/core/arrays.hpp>
#include <weft/core/operation.hpp>
#include <weft/core/pattern_checks.hpp>
#include <weft/spgemm/kernels.hpp>

namespace weft::detail {

/// Other scalars come through semiring.hpp, and have only the native back end.
template <class Scalar>
inline constexpr bool is_shipped = std::is_same_v<Scalar, float> || std::is_same_v<Scalar, double>;
template <class Real>
inline constexpr bool is_shipped<Kokkos::complex<Real>> = is_shipped<Real>;

/// Throws unless a matrix named `left` can multiply one named `right`.
template <class Pattern>
void check_inner_size(const Pattern& a, const Pattern& b, const std::string& left = "A",
                      const std::string& right = "B") {
  if (a.num_cols == b.num_rows) return;
  throw Error(ErrorCode::invalid_argument, left + " is " + shape_text(a.num_rows, a.num_cols) +
                                               " and " + right + " is " +
                                               shape_text(b.num_rows, b.num_cols) + "; " + left +
                                               " needs as many columns as " + right + " has rows");
}

/// Throws if C's values overlap A's or B's.
template <class Scalar>
void check_own_values(const Scalar* a, std::int64_t a_length, const Scalar* b,
                      std::int64_t b_length, const Scalar* c, std::int64_t c_length) {
  if (!overlap(a, a_length, c, c_length) && !overlap(b, b_length, c, c_length)) return;
  throw Error(ErrorCode::invalid_argument,
              "C shares its values with A or B; give C a values View of its own");
}

/// Checks two operands whose product has no entries, and gives C that pattern.
template <class Space, class Offset, class Ordinal>
void empty_product(const Space& exec, const RawPattern<Offset, Ordinal>& a,
                   const RawPattern<Offset, Ordinal>& b, Result<Offset, Ordinal>& c) {
  PatternChecks<Space, Offset, Ordinal>::validate(exec, a, "A");
  PatternChecks<Space, Offset, Ordinal>::validate(exec, b, "B");
  fill_zero(exec, c.allocate_row_map(), std::int64_t(a.num_rows) + 1);
  c.allocate_entries(0);
}

/// The calls of SpgemmKernels, with the choice of back end made and empty operands dealt with. The
/// caller matches the shapes, guards the plan and fences.
template <class Space, class Scalar, class Offset, class Ordinal>
class ProductStage {
 public:
  using Pattern = RawPattern<Offset, Ordinal>;
  using Csr = RawCsr<Scalar, Offset, Ordinal>;

  ProductStage(Backend backend, MemoryLedger& ledger) : kernels_(make_kernels(backend, ledger)) {}

  void multiply(const Space& exec, const Csr& a, const Csr& b, Result<Offset, Ordinal>& c) {
    if (!is_empty(a.pattern, b.pattern)) return kernels_->multiply(exec, a, b, c);
    empty_product(exec, a.pattern, b.pattern, c);
    c.template allocate_values<Scalar>();
  }

  void symbolic(const Space& exec, const Pattern& a, const Pattern& b, Result<Offset, Ordinal>& c) {
    if (is_empty(a, b)) return empty_product(exec, a, b, c);
    kernels_->symbolic(exec, a, b, c);
  }

  void numeric(const Space& exec, const Csr& a, const Csr& b, const Pattern& c, Scalar* c_values) {
    if (c.nnz > 0) kernels_->numeric(exec, a, b, c, c_values);
  }

 private:
  using Kernels = SpgemmKernels<Space, Scalar, Offset, Ordinal>;

  static std::unique_ptr<Kernels> make_kernels(Backend backend, MemoryLedger& ledger) {
    if (backend == Backend::native) {
      return std::conditional_t<runs_on_host<Space>,
                                HostSpgemmFactory<Space, Scalar, Offset, Ordinal>,
                                GpuSpgemmFactory<Space, Scalar, Offset, Ordinal>>::make(ledger);
    }
    if constexpr (has_vendor<Space> && is_shipped<Scalar>) {
      if (backend == Backend::cusparse) {
        return VendorSpgemmFactory<Space, Scalar, Offset, Ordinal>::make(ledger);
      }
    }
    if (!is_shipped<Scalar>) require_native(backend);
    throw_unavailable<Space>(backend);
  }

  static bool is_empty(const Pattern& a, const Pattern& b) { return a.nnz == 0 || b.nnz == 0; }

  std::unique_ptr<Kernels> kernels_;
};

}  // namespace weft::detail
