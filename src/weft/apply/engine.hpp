// The precompiled side of SpmvHandle, SpmmHandle and SddmmHandle.
#pragma once

#include <weft/apply/dense.hpp>
#include <weft/core/bsr_traits.hpp>
#include <weft/core/engine.hpp>
#include <weft/transpose/orientation.hpp>

namespace weft::detail {

enum class Application { vector, dense_on_right, dense_on_left };

template <class Scalar, class Offset, class Ordinal>
struct RawApplied {
  /// A CSR matrix has blocks of 1 x 1.
  RawBsr<Scalar, Offset, Ordinal> matrix;
  Orientation orientation;
  /// retain(owner) keeps the arrays alive.
  const void* owner;
  std::shared_ptr<const void> (*retain)(const void*);
};

/// y = α·(the matrix times x) + β·y.
template <class Scalar>
struct DenseUpdate {
  Scalar alpha, beta;
  RawDense<const Scalar> x;
  RawDense<Scalar> y;
};

/// values = α·(u·v on the pattern) + β·values.
template <class Scalar>
struct SampledUpdate {
  Scalar alpha, beta;
  RawDense<const Scalar> u, v;
  Scalar* values;
};

template <class Space, class Scalar, class Offset, class Ordinal>
class ApplyEngine : public Engine {
 public:
  using Operand = RawApplied<Scalar, Offset, Ordinal>;
  using Engine::Engine;

  /// With the pattern check these wait for the device.
  void apply(const Space& exec, Application application, Operand a, DenseUpdate<Scalar> update);
  void sample(const Space& exec, const Operand& c, const SampledUpdate<Scalar>& update);

 private:
  struct State;
};

}  // namespace weft::detail
