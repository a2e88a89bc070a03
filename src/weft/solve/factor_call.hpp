// What the calls of ilu0.hpp and ic0.hpp share.
#pragma once

#include <weft/solve/factor_engine.hpp>
#include <weft/solve/operand.hpp>

namespace weft::detail::solving {

template <class Matrix, class Space>
class FactorHandle : public HandleFor<FactorEngine, Matrix, Space> {
 public:
  FactorHandle() = default;
  explicit FactorHandle(const Options& options) : FactorHandle::Handle(options) {}

  /// How many pivots the boost replaced in the last factorisation.
  std::int64_t boosted_pivots() { return this->engine().boosted_pivots(); }
};

template <class Matrix, class Space, class Operand>
Operand factor(const Space& exec, FactorHandle<Matrix, Space>& handle, FactorCall call,
               const Operand& A, const Boost* boost) {
  using Exec = typename Space::execution_space;
  const auto a =
      raw_blocks<Space>(A, call.operation, boost != nullptr ? Reads::values : Reads::pattern);
  const auto make = [&](auto&& storage) {
    handle.engine().factor(exec, call, a, boost, storage);
    return storage.matrix(a.pattern.num_rows, a.pattern.num_cols);
  };
  if constexpr (HasBlocks<Operand>) {
    return make(BsrStorage<Operand, Exec>(exec, a.block));
  } else {
    return make(ViewStorage<Operand, Exec>(exec));
  }
}

template <class Matrix, class Space, class Operand, class Factor>
void refactor(const Space& exec, FactorHandle<Matrix, Space>& handle, FactorCall call,
              const Operand& A, const Factor& F, const Boost& boost) {
  handle.engine().refactor(exec, call, raw_blocks<Space>(A, call.operation),
                           raw_blocks<Space>(F, call.operation, Reads::values, "the factor"),
                           F.values.data(), boost);
}

}  // namespace weft::detail::solving
