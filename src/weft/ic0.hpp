// The incomplete Cholesky factorisation A ≈ L·Lᴴ without fill, of a square CSR or BSR matrix.
//
// Only A's lower triangle is read, and of its diagonal only the real part. L has that triangle's
// pattern, with rows sorted and free of repeats. A is not modified. The same call gives the same
// bits every time. Every fault is a weft::Error, after which the handle works again; a zero,
// missing or negative pivot, or a value that is not finite, is a PivotError.
#pragma once

#include <weft/solve/factor_call.hpp>

namespace weft {

/// Owns the analysis of one pattern at a time. One thread uses a handle at a time.
template <class Matrix, class Space = detail::solving::SpaceFor<Matrix>>
class Ic0Handle : public detail::solving::FactorHandle<Matrix, Space> {
 public:
  Ic0Handle() = default;
  explicit Ic0Handle(const Options& options) : Ic0Handle::FactorHandle(options) {}
};

/// Returns L, complete, in A's type, and leaves a plan for ic0_numeric in the handle.
template <class Matrix, class Space, class Operand>
Operand ic0(const std::type_identity_t<Space>& exec, Ic0Handle<Matrix, Space>& handle,
            const Operand& A, const Boost& boost = {}) {
  return detail::solving::factor(exec, handle, {detail::solving::Job::cholesky, "weft::ic0"}, A,
                                 &boost);
}

/// Returns L with default options, and keeps nothing.
template <class Space, class Operand>
Operand ic0(const Space& exec, const Operand& A, const Boost& boost = {}) {
  Ic0Handle<Operand, Space> handle({.check_pattern = false});
  return detail::solving::factor(exec, handle, {detail::solving::Job::cholesky, "weft::ic0", true},
                                 A, &boost);
}

/// Returns the pattern of L with zero values, and leaves a plan for ic0_numeric in the handle. It
/// reads no values, so A need not have any yet.
template <class Matrix, class Space, class Operand>
Operand ic0_symbolic(const std::type_identity_t<Space>& exec, Ic0Handle<Matrix, Space>& handle,
                     const Operand& A) {
  return detail::solving::factor(
      exec, handle, {detail::solving::Job::cholesky, "weft::ic0_symbolic"}, A, nullptr);
}

/// Overwrites the values of L. Both matrices must have the planned patterns, in the same or in new
/// arrays. Allocates nothing, and always waits for the device, to report a bad pivot.
template <class Matrix, class Space, class Operand, class Factor>
void ic0_numeric(const std::type_identity_t<Space>& exec, Ic0Handle<Matrix, Space>& handle,
                 const Operand& A, const Factor& L, const Boost& boost = {}) {
  detail::solving::refactor(exec, handle, {detail::solving::Job::cholesky, "weft::ic0_numeric"}, A,
                            L, boost);
}

}  // namespace weft
