// The precompiled side of SparseVectorHandle.
#pragma once

#include <weft/apply/dense.hpp>
#include <weft/core/engine.hpp>
#include <weft/transpose/orientation.hpp>

namespace weft::detail {

template <class Scalar, class Ordinal>
struct RawVector {
  const Ordinal* indices;
  Scalar* values;
  std::int64_t nnz;
  std::int64_t value_count;
};

template <class Space, class Scalar, class Offset, class Ordinal>
class VectorEngine : public Engine {
 public:
  using Sparse = RawVector<Scalar, Ordinal>;
  using Input = RawDense<const Scalar>;
  using Output = RawDense<Scalar>;
  using Engine::Engine;

  void axpby(const Space& exec, Scalar alpha, const Sparse& x, Scalar beta, const Output& y);
  Scalar dot(const Space& exec, const Sparse& x, const Input& y, Conjugate conjugate);
  void gather(const Space& exec, const Input& y, const Sparse& x);
  void scatter(const Space& exec, const Sparse& x, const Output& y);
  void rotate(const Space& exec, Scalar c, Scalar s, const Sparse& x, const Output& y);
  void gemv(const Space& exec, Scalar alpha, const Input& m, const Sparse& x, Scalar beta,
            const Output& y);

 private:
  struct State;
};

}  // namespace weft::detail
