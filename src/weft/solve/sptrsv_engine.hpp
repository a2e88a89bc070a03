// The precompiled side of SptrsvHandle.
#pragma once

#include <weft/core/bsr_traits.hpp>
#include <weft/core/engine.hpp>
#include <weft/core/raw_dense.hpp>
#include <weft/solve/pivots.hpp>
#include <weft/transpose/orientation.hpp>

namespace weft::detail {

template <class Space, class Scalar, class Offset, class Ordinal>
class SptrsvEngine : public Engine {
 public:
  struct Operand {
    RawBsr<Scalar, Offset, Ordinal> matrix;
    Triangle triangle;
    Orientation orientation;
  };

  using Engine::Engine;

  void symbolic(const Space& exec, const Operand& a);
  void solve(const Space& exec, const Operand& a, Diagonal diagonal, const Scalar& alpha,
             const RawDense<const Scalar>& b, const RawDense<Scalar>& x);
  void check_pivots(const Space& exec);

 private:
  struct State;
};

}  // namespace weft::detail
