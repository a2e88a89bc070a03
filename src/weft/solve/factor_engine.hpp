// The precompiled side of Ilu0Handle and Ic0Handle.
#pragma once

#include <weft/core/bsr_traits.hpp>
#include <weft/core/engine.hpp>
#include <weft/solve/pivots.hpp>

namespace weft::detail {

struct FactorCall {
  solving::Job job;
  const char* operation;
  /// Whether the plan will serve no other call.
  bool once = false;
};

template <class Space, class Scalar, class Offset, class Ordinal>
class FactorEngine : public Engine {
 public:
  using Matrix = RawBsr<Scalar, Offset, Ordinal>;
  using Engine::Engine;

  /// Plans, and allocates the factor. Without a `boost` its values are zeros.
  void factor(const Space& exec, FactorCall call, const Matrix& a, const Boost* boost,
              ResultStorage& storage);
  void refactor(const Space& exec, FactorCall call, const Matrix& a, const Matrix& f,
                Scalar* f_values, const Boost& boost);

  std::int64_t boosted_pivots() const { return boosted_; }

 private:
  struct State;

  std::int64_t boosted_ = 0;
};

}  // namespace weft::detail
