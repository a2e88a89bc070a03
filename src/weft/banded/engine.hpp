// The precompiled side of BandedHandle.
#pragma once

#include <weft/batched/operands.hpp>
#include <weft/core/engine.hpp>

#include <array>

namespace weft {

enum class Pivoting { partial, none };

namespace detail {

/// It has no indices, so it is compiled for the default widths alone.
template <class Space, class Scalar, class Offset = std::int64_t, class Ordinal = std::int64_t>
class BandedEngine : public Engine {
 public:
  using Input = RawDense<const Scalar>;
  using Output = RawDense<Scalar>;
  using Engine::Engine;

  void tridiagonal(const Space& exec, const std::array<Input, 3>& diagonals, const Input& b,
                   const Output& x, Pivoting pivoting);
  void pentadiagonal(const Space& exec, const std::array<Input, 5>& diagonals, const Input& b,
                     const Output& x);
  void finish(const Space& exec);

 private:
  struct State;
};

}  // namespace detail
}  // namespace weft
