// The incomplete factorisation A ≈ L·U without fill, of a square CSR or BSR matrix.
//
// The result LU has A's pattern, with rows sorted and free of repeats. It holds L below the
// diagonal, without L's unit diagonal, and U on and above it. A is not modified. The same call
// gives the same bits every time. Every fault is a weft::Error, after which the handle works again;
// a zero or missing pivot, or a value that is not finite, is a PivotError.
#pragma once

#include <weft/solve/factor_call.hpp>

namespace weft {

/// Owns the analysis of one pattern at a time. One thread uses a handle at a time.
template <class Matrix, class Space = detail::solving::SpaceFor<Matrix>>
class Ilu0Handle : public detail::solving::FactorHandle<Matrix, Space> {
 public:
  Ilu0Handle() = default;
  explicit Ilu0Handle(const Options& options) : Ilu0Handle::FactorHandle(options) {}
};

/// Returns LU, complete, in A's type, and leaves a plan for ilu0_numeric in the handle.
template <class Matrix, class Space, class Operand>
Operand ilu0(const std::type_identity_t<Space>& exec, Ilu0Handle<Matrix, Space>& handle,
             const Operand& A, const Boost& boost = {}) {
  return detail::solving::factor(exec, handle, {detail::solving::Job::lu, "weft::ilu0"}, A, &boost);
}

/// Returns LU with default options, and keeps nothing.
template <class Space, class Operand>
Operand ilu0(const Space& exec, const Operand& A, const Boost& boost = {}) {
  Ilu0Handle<Operand, Space> handle({.check_pattern = false});
  return detail::solving::factor(exec, handle, {detail::solving::Job::lu, "weft::ilu0", true}, A,
                                 &boost);
}

/// Returns the pattern of LU with zero values, and leaves a plan for ilu0_numeric in the handle. It
/// reads no values, so A need not have any yet.
template <class Matrix, class Space, class Operand>
Operand ilu0_symbolic(const std::type_identity_t<Space>& exec, Ilu0Handle<Matrix, Space>& handle,
                      const Operand& A) {
  return detail::solving::factor(exec, handle, {detail::solving::Job::lu, "weft::ilu0_symbolic"}, A,
                                 nullptr);
}

/// Overwrites the values of LU. Both matrices must have the planned patterns, in the same or in new
/// arrays. Allocates nothing, and always waits for the device, to report a bad pivot.
template <class Matrix, class Space, class Operand, class Factor>
void ilu0_numeric(const std::type_identity_t<Space>& exec, Ilu0Handle<Matrix, Space>& handle,
                  const Operand& A, const Factor& LU, const Boost& boost = {}) {
  detail::solving::refactor(exec, handle, {detail::solving::Job::lu, "weft::ilu0_numeric"}, A, LU,
                            boost);
}

}  // namespace weft
