// The precompiled side of TransposeHandle.
#pragma once

#include <weft/core/engine.hpp>
#include <weft/transpose/orientation.hpp>

namespace weft::detail {

template <class Space, class Scalar, class Offset, class Ordinal>
class TransposeEngine : public Engine {
 public:
  using Csr = RawCsr<Scalar, Offset, Ordinal>;
  using Engine::Engine;

  void transpose(const Space& exec, const Csr& a, Conjugate conjugate, ResultStorage& storage);
  void symbolic(const Space& exec, const Csr& a, ResultStorage& storage);
  void numeric(const Space& exec, const Csr& a, Conjugate conjugate, const Csr& t,
               Scalar* t_values);

 private:
  struct State;
};

}  // namespace weft::detail
