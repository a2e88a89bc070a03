// The precompiled side of ColouringHandle.
#pragma once

#include <weft/core/engine.hpp>
#include <weft/core/raw_csr.hpp>

namespace weft::detail {

template <class Space, class Offset, class Ordinal>
class ColouringEngine : public Engine {
 public:
  using Engine::Engine;

  /// All three arrays hold ordinals: the offsets as `row_map`, the order as `entries` and the
  /// colours as `values`.
  void colour(const Space& exec, const RawPattern<Offset, Ordinal>& a, ResultStorage& storage);

 private:
  struct State;
};

template <class Space, class Scalar, class Offset, class Ordinal>
using ColouringEngineFor = ColouringEngine<Space, Offset, Ordinal>;

}  // namespace weft::detail
