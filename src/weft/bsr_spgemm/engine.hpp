// The precompiled side of BsrSpgemmHandle.
#pragma once

#include <weft/core/bsr_traits.hpp>
#include <weft/core/engine.hpp>

namespace weft::detail {

template <class Space, class Scalar, class Offset, class Ordinal>
class BsrSpgemmEngine : public Engine {
 public:
  using Bsr = RawBsr<Scalar, Offset, Ordinal>;
  using Engine::Engine;

  void multiply(const Space& exec, const Bsr& a, const Bsr& b, ResultStorage& storage);
  void symbolic(const Space& exec, const Bsr& a, const Bsr& b, ResultStorage& storage);
  void numeric(const Space& exec, const Bsr& a, const Bsr& b, const Bsr& c, Scalar* c_values);

 private:
  struct State;
};

}  // namespace weft::detail
