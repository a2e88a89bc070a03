// Carries a CSR or BSR matrix, and the way it is to be read, to the code that applies it.
#pragma once

#include <weft/apply/engine.hpp>
#include <weft/core/handle.hpp>

namespace weft {
namespace detail {

template <class Matrix>
inline constexpr bool is_bsr = false;
template <class... Types>
inline constexpr bool is_bsr<BsrMatrix<Types...>> = true;

template <class Matrix>
concept Applicable = AnyCsr<Matrix> || is_bsr<Matrix>;

/// For the ways of reading a matrix that only spmv and spmm take.
template <class Matrix>
struct Oriented {
  Matrix matrix;
  Orientation orientation;
};

template <class Matrix>
Oriented<Matrix> oriented(const Matrix& a) {
  return {a, {}};
}
template <class Matrix>
Oriented<Matrix> oriented(const Transposed<Matrix>& a) {
  return {a.matrix, {true, a.conjugate}};
}
template <class Matrix>
Oriented<Matrix> oriented(const Oriented<Matrix>& a) {
  return a;
}

template <class Operand>
using Applied = decltype(detail::oriented(std::declval<const Operand&>()).matrix);

template <class Operand>
concept AppliedOperand = Applicable<Applied<Operand>>;

template <class Matrix>
struct CsrType {
  using type = Matrix;
};
template <class... Types>
struct CsrType<BsrMatrix<Types...>> {
  using type = CsrMatrix<Types...>;
};
template <class Matrix>
using CsrOf = typename CsrType<Matrix>::type;

template <class Operand>
using AppliedScalar = ScalarOf<CsrOf<Applied<Operand>>>;

template <class Matrix, class Space>
class ApplyHandle : public Handle<EngineFor<ApplyEngine, CsrOf<Matrix>, Space>, Space> {
 public:
  ApplyHandle() = default;
  explicit ApplyHandle(const Options& options) : ApplyHandle::Handle(options) {}
};

/// A copy of the operand. What outlives Kokkos::finalize is left to the operating system.
template <class Operand>
std::shared_ptr<const void> retain(const void* operand) {
  return std::shared_ptr<const Operand>(new Operand(*static_cast<const Operand*>(operand)),
                                        [](const Operand* copy) {
                                          if (Kokkos::is_initialized()) delete copy;
                                        });
}

template <class Space, class Operand>
auto raw_applied(const Operand& operand, const char* operation, const char* name = "A") {
  using Traits = MatrixTraits<CsrOf<Applied<Operand>>>;
  const auto [a, orientation] = detail::oriented(operand);
  RawApplied<typename Traits::Scalar, typename Traits::Offset, typename Traits::Ordinal> result{
      {}, orientation, &operand, retain<Operand>};
  if constexpr (is_bsr<Applied<Operand>>) {
    result.matrix = raw_bsr<Space>(a, operation, name);
  } else {
    const auto csr = raw<Space>(a, operation, name);
    result.matrix = {csr.pattern, csr.values, {}};
  }
  return result;
}

}  // namespace detail

/// Aᵀ, Aᴴ and Ā as operands of spmv and spmm. Nothing is computed here.
template <class... Types>
detail::Oriented<BsrMatrix<Types...>> transposed(const BsrMatrix<Types...>& A) {
  return {A, {true, Conjugate::no}};
}

template <class... Types>
detail::Oriented<BsrMatrix<Types...>> conjugate_transposed(const BsrMatrix<Types...>& A) {
  return {A, {true, Conjugate::yes}};
}

template <detail::Applicable Matrix>
detail::Oriented<Matrix> conjugated(const Matrix& A) {
  return {A, {false, Conjugate::yes}};
}

}  // namespace weft
