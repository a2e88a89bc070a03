// The members that all handles have.
#pragma once

#include <weft/core/engine.hpp>
#include <weft/core/matrix_traits.hpp>

namespace weft::detail {

template <class Matrix>
using SpaceOf = typename MatrixTraits<Matrix>::Space;
template <class Matrix>
using ScalarOf = typename MatrixTraits<Matrix>::Scalar;

/// A family's engine for the types that Matrix is made of.
template <template <class...> class Family, class Matrix, class Space>
using EngineFor =
    Family<Space, typename MatrixTraits<Matrix>::Scalar, typename MatrixTraits<Matrix>::Offset,
           typename MatrixTraits<Matrix>::Ordinal>;

template <class FamilyEngine, class Space>
class Handle {
 public:
  using execution_space = Space;

  Handle() : engine_(Options()) {}
  explicit Handle(const Options& options) : engine_(options) {}

  /// The back end that ran the last operation; before the first, the one asked for.
  Backend backend() const { return engine_.backend(); }
  /// Bytes of workspace and plan held now.
  std::size_t memory_bytes() const { return engine_.memory_bytes(); }
  /// The most bytes ever held at once.
  std::size_t peak_memory_bytes() const { return engine_.peak_memory_bytes(); }

  /// For the family's functions; not part of the public interface.
  FamilyEngine& engine() { return engine_; }

 private:
  FamilyEngine engine_;
};

}  // namespace weft::detail
