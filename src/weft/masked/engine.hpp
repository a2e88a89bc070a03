// The precompiled side of MaskedSpgemmHandle.
#pragma once

#include <weft/core/engine.hpp>
#include <weft/core/raw_csr.hpp>
#include <weft/masked/keep.hpp>

namespace weft::detail {

template <class Space, class Scalar, class Offset, class Ordinal>
class MaskedEngine : public Engine {
 public:
  using Pattern = RawPattern<Offset, Ordinal>;
  using Csr = RawCsr<Scalar, Offset, Ordinal>;
  using Engine::Engine;

  void multiply(const Space& exec, const Csr& a, const Csr& b, const Pattern& m, Keep keep,
                ResultStorage& storage);
  void symbolic(const Space& exec, const Pattern& a, const Pattern& b, const Pattern& m, Keep keep,
                ResultStorage& storage);
  void numeric(const Space& exec, const Csr& a, const Csr& b, const Pattern& c, Scalar* c_values);

 private:
  struct State;
};

}  // namespace weft::detail
