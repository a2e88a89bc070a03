// Transposition on one back end, for any operation that has it among its steps. It is compiled once
// for all scalar types.
#pragma once

#include <weft/core/backend.hpp>
#include <weft/core/result.hpp>
#include <weft/core/sorted_rows.hpp>
#include <weft/transpose/orientation.hpp>
#include <weft/transpose/target.hpp>

#include <memory>

namespace weft::detail {

template <class Scalar>
inline constexpr bool is_transposable =
    std::is_same_v<Scalar, float> || std::is_same_v<Scalar, double> ||
    std::is_same_v<Scalar, Kokkos::complex<float>> ||
    std::is_same_v<Scalar, Kokkos::complex<double>>;

/// Values of a type that is transposable.
struct AnyValues {
  template <class Scalar>
  AnyValues(const Scalar* values, Conjugate conjugate)
      : data(values),
        size(sizeof(Scalar)),
        complex(!std::is_arithmetic_v<Scalar>),
        conjugated(complex && conjugate == Conjugate::yes) {}

  const void* data;
  int size;
  bool complex;
  bool conjugated;
};

/// What a back end provides.
template <class Space, class Offset, class Ordinal>
class TransposeKernels {
 public:
  virtual ~TransposeKernels() = default;

  /// `a` has rows, columns and entries; what its arrays hold is not yet checked.
  virtual transposition::Outcome scatter(const Space& exec, const RawPattern<Offset, Ordinal>& a,
                                         const transposition::Target<Offset, Ordinal>& target,
                                         Arena& work) = 0;
};

template <class Space, class Offset, class Ordinal>
struct VendorTransposeFactory {
  static std::unique_ptr<TransposeKernels<Space, Offset, Ordinal>> make();
};

/// The caller guards the plan and fences. `name` is the operand's, for errors.
template <class Space, class Offset, class Ordinal>
class Transposer {
 public:
  using Pattern = RawPattern<Offset, Ordinal>;
  using Kernels = TransposeKernels<Space, Offset, Ordinal>;

  Transposer(Backend backend, MemoryLedger& ledger, const char* name);
  Transposer(std::unique_ptr<Kernels> kernels, MemoryLedger& ledger, const char* name);

  /// Allocates and fills all three arrays of `t`. Drops any plan, and keeps its workspace.
  void transpose(const Space& exec, const Pattern& a, const AnyValues& values,
                 Result<Offset, Ordinal>& t);
  /// Allocates and fills the row_map and entries of `t`. Keeps a plan, and no workspace.
  void symbolic(const Space& exec, const Pattern& a, Result<Offset, Ordinal>& t);
  /// By the plan. It allocates nothing and does not wait for the device.
  void numeric(const Space& exec, const AnyValues& values, void* t_values) const;
  /// Writes a transpose's pattern with any repeats apart, and the position in `a`, which has
  /// entries, of each. Keeps nothing.
  void list(const Space& exec, const Pattern& a, Offset* row_map, Ordinal* entries,
            Offset* sources);

 private:
  void make_plan(const Space& exec, const Pattern& a, Result<Offset, Ordinal>& t);
  /// False if a row repeats a column.
  bool scatter(const Space& exec, const Pattern& a,
               const transposition::Target<Offset, Ordinal>& target);

  std::unique_ptr<Kernels> kernels_;
  const char* name_;
  Arena work_;
  Arena planned_;
  /// Which of the operand's entries make each of the result's. Its pattern serves only for nnz.
  SortedRows<Space, Offset, Ordinal> plan_;
};

}  // namespace weft::detail
