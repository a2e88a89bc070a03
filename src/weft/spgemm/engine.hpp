// The precompiled side of SpgemmHandle.
#pragma once

#include <weft/core/engine.hpp>
#include <weft/transpose/orientation.hpp>

namespace weft::detail {

/// Keeps the contracts that do not depend on the back end, and passes the work to one.
template <class Space, class Scalar, class Offset, class Ordinal>
class SpgemmEngine : public Engine {
 public:
  using Csr = RawCsr<Scalar, Offset, Ordinal>;
  using Operand = RawOperand<Csr>;
  using Engine::Engine;

  void multiply(const Space& exec, const Operand& a, const Operand& b, ResultStorage& storage);
  void symbolic(const Space& exec, const Operand& a, const Operand& b, ResultStorage& storage);
  void numeric(const Space& exec, const Operand& a, const Operand& b, const Csr& c,
               Scalar* c_values);

 private:
  struct State;
};

}  // namespace weft::detail
