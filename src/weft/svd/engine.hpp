// The precompiled side of SvdHandle and BlockJacobiHandle.
#pragma once

#include <weft/batched/operands.hpp>
#include <weft/batched/scalars.hpp>
#include <weft/core/engine.hpp>

#include <functional>
#include <optional>

namespace weft {

/// The most rows or columns of a block, such that it and its vectors fit a GPU's scratch.
inline constexpr int largest_svd_block = 32;

namespace detail {
namespace jacobi {

/// Reading the pattern is a small part of a setup, so one kernel serves every index width.
struct AnyIndices {
  const void* data;
  bool wide;

  KOKKOS_INLINE_FUNCTION std::int64_t operator[](std::int64_t k) const {
    return wide ? static_cast<const std::int64_t*>(data)[k]
                : static_cast<const std::int32_t*>(data)[k];
  }
};

/// A BSR matrix, or a CSR one as blocks of 1 x 1. The counts are of blocks.
template <class Scalar>
struct AnyArrays {
  AnyIndices row_map, entries;
  const Scalar* values;
  std::int64_t num_rows, num_cols, nnz;
  int height, width;
};

template <class Scalar>
struct AnyMatrix {
  AnyArrays<Scalar> arrays;
  /// Throws the error that names the pattern's first fault.
  std::function<void()> validate;
};

}  // namespace jacobi

/// It takes index widths at run time, so it is compiled for the default ones alone.
template <class Space, class Scalar, class Offset = std::int64_t, class Ordinal = std::int64_t>
class SvdEngine : public Engine {
 public:
  using Input = batched::RawBlocks<const Scalar>;
  using Output = batched::RawBlocks<Scalar>;
  using Values = RawDense<batched::RealOf<Scalar>>;
  using Engine::Engine;

  void svd(const Space& exec, const Input& a, const Output& u, const Values& s, const Output& v);
  void singular_values(const Space& exec, const Input& a, const Values& s);
  void pseudo_inverse(const Space& exec, const Input& a, const Output& x,
                      std::optional<double> cutoff);

  std::int64_t setup(const Space& exec, const jacobi::AnyMatrix<Scalar>& a, int block_size,
                     std::optional<double> cutoff);
  void apply(const Space& exec, Scalar alpha, const RawDense<const Scalar>& x, Scalar beta,
             const RawDense<Scalar>& y);
  const Output& inverses();

 private:
  struct State;
};

}  // namespace detail
}  // namespace weft
