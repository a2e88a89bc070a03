// Sparse vectors, and their operations with dense ones: rank-1 Views of any stride.
//
// Indices may be unsorted and may repeat; repeats add. Every call is complete on return, and gives
// the same bits every time. Every fault is a weft::Error, thrown before anything is written.
#pragma once

#include <weft/core/handle.hpp>
#include <weft/sparse_vector/engine.hpp>

namespace weft {

/// Element indices(k) is values(k), with indices from 0. Its length is that of the dense vector it
/// is used with. Copies share the Views.
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace, class Ordinal = int>
struct SparseVector {
  static_assert(sizeof(Ordinal) == 4 || sizeof(Ordinal) == 8, "Indices have 32 or 64 bits");
  using scalar_type = Scalar;
  using ordinal_type = Ordinal;
  using execution_space = typename Space::execution_space;

  Kokkos::View<Ordinal*, Space> indices;
  Kokkos::View<Scalar*, Space> values;
};

namespace detail {

template <class Vector, class Space>
using VectorEngineFor =
    VectorEngine<Space, typename Vector::scalar_type, BuiltIndex<typename Vector::ordinal_type>,
                 BuiltIndex<typename Vector::ordinal_type>>;

}  // namespace detail

/// Keeps the workspace that unsorted indices need. One thread uses a handle at a time.
template <class Vector, class Space = typename Vector::execution_space>
class SparseVectorHandle : public detail::Handle<detail::VectorEngineFor<Vector, Space>, Space> {
 public:
  SparseVectorHandle() = default;
  explicit SparseVectorHandle(const Options& options) : SparseVectorHandle::Handle(options) {}
};

namespace detail {

template <class Space, class Scalar, class Device, class Ordinal>
RawVector<Scalar, BuiltIndex<Ordinal>> raw_vector(const SparseVector<Scalar, Device, Ordinal>& x) {
  static_assert(Kokkos::SpaceAccessibility<Space, typename Device::memory_space>::accessible,
                "The execution space cannot reach this vector's memory");
  return {reinterpret_cast<const BuiltIndex<Ordinal>*>(x.indices.data()), x.values.data(),
          std::int64_t(x.indices.extent(0)), std::int64_t(x.values.extent(0))};
}

template <class Vector>
using ElementOf = typename Vector::scalar_type;

}  // namespace detail

/// y = α·x + β·y. With β = 1 only x's places are touched, and with β = 0 y is not read.
template <class Vector, class Space, class Y>
void axpby(const std::type_identity_t<Space>& exec, SparseVectorHandle<Vector, Space>& handle,
           const detail::ElementOf<Vector>& alpha, const Vector& x,
           const detail::ElementOf<Vector>& beta, const Y& y) {
  handle.engine().axpby(exec, alpha, detail::raw_vector<Space>(x), beta,
                        detail::raw_column<Space, detail::ElementOf<Vector>>(y));
}

/// Returns xᴴ·y, or with Conjugate::no xᵀ·y.
template <class Vector, class Space, class Y>
detail::ElementOf<Vector> dot(const std::type_identity_t<Space>& exec,
                              SparseVectorHandle<Vector, Space>& handle, const Vector& x,
                              const Y& y, Conjugate conjugate = Conjugate::yes) {
  return handle.engine().dot(exec, detail::raw_vector<Space>(x),
                             detail::raw_column<Space, const detail::ElementOf<Vector>>(y),
                             conjugate);
}

/// Sets each value of x to y's element at its index.
template <class Vector, class Space, class Y>
void gather(const std::type_identity_t<Space>& exec, SparseVectorHandle<Vector, Space>& handle,
            const Y& y, const Vector& x) {
  handle.engine().gather(exec, detail::raw_column<Space, const detail::ElementOf<Vector>>(y),
                         detail::raw_vector<Space>(x));
}

/// Sets y's elements at x's indices to those of x, and leaves the others.
template <class Vector, class Space, class Y>
void scatter(const std::type_identity_t<Space>& exec, SparseVectorHandle<Vector, Space>& handle,
             const Vector& x, const Y& y) {
  handle.engine().scatter(exec, detail::raw_vector<Space>(x),
                          detail::raw_column<Space, detail::ElementOf<Vector>>(y));
}

/// At each of x's indices, which may not repeat, sets (x, y) to (c·x + s·y, c̄·y − s̄·x).
template <class Vector, class Space, class Y>
void rotate(const std::type_identity_t<Space>& exec, SparseVectorHandle<Vector, Space>& handle,
            const detail::ElementOf<Vector>& c, const detail::ElementOf<Vector>& s, const Vector& x,
            const Y& y) {
  handle.engine().rotate(exec, c, s, detail::raw_vector<Space>(x),
                         detail::raw_column<Space, detail::ElementOf<Vector>>(y));
}

/// y = α·M·x + β·y, for a rank-2 View M of any layout. With β = 0, y is not read.
template <class Vector, class Space, class Dense, class Y>
void gemv(const std::type_identity_t<Space>& exec, SparseVectorHandle<Vector, Space>& handle,
          const detail::ElementOf<Vector>& alpha, const Dense& M, const Vector& x,
          const detail::ElementOf<Vector>& beta, const Y& y) {
  using Scalar = detail::ElementOf<Vector>;
  handle.engine().gemv(exec, alpha, detail::raw_dense<Space, const Scalar>(M),
                       detail::raw_vector<Space>(x), beta, detail::raw_column<Space, Scalar>(y));
}

// The same calls with default options, keeping nothing.

template <class Space, class Scalar, class Device, class Ordinal, class Y>
void axpby(const Space& exec, const std::type_identity_t<Scalar>& alpha,
           const SparseVector<Scalar, Device, Ordinal>& x, const std::type_identity_t<Scalar>& beta,
           const Y& y) {
  SparseVectorHandle<SparseVector<Scalar, Device, Ordinal>, Space> handle;
  axpby(exec, handle, alpha, x, beta, y);
}

template <class Space, class Scalar, class Device, class Ordinal, class Y>
Scalar dot(const Space& exec, const SparseVector<Scalar, Device, Ordinal>& x, const Y& y,
           Conjugate conjugate = Conjugate::yes) {
  SparseVectorHandle<SparseVector<Scalar, Device, Ordinal>, Space> handle;
  return dot(exec, handle, x, y, conjugate);
}

template <class Space, class Scalar, class Device, class Ordinal, class Y>
void gather(const Space& exec, const Y& y, const SparseVector<Scalar, Device, Ordinal>& x) {
  SparseVectorHandle<SparseVector<Scalar, Device, Ordinal>, Space> handle;
  gather(exec, handle, y, x);
}

template <class Space, class Scalar, class Device, class Ordinal, class Y>
void scatter(const Space& exec, const SparseVector<Scalar, Device, Ordinal>& x, const Y& y) {
  SparseVectorHandle<SparseVector<Scalar, Device, Ordinal>, Space> handle;
  scatter(exec, handle, x, y);
}

template <class Space, class Scalar, class Device, class Ordinal, class Y>
void rotate(const Space& exec, const std::type_identity_t<Scalar>& c,
            const std::type_identity_t<Scalar>& s, const SparseVector<Scalar, Device, Ordinal>& x,
            const Y& y) {
  SparseVectorHandle<SparseVector<Scalar, Device, Ordinal>, Space> handle;
  weft::rotate(exec, handle, c, s, x, y);
}

template <class Space, class Scalar, class Device, class Ordinal, class Dense, class Y>
void gemv(const Space& exec, const std::type_identity_t<Scalar>& alpha, const Dense& M,
          const SparseVector<Scalar, Device, Ordinal>& x, const std::type_identity_t<Scalar>& beta,
          const Y& y) {
  SparseVectorHandle<SparseVector<Scalar, Device, Ordinal>, Space> handle;
  gemv(exec, handle, alpha, M, x, beta, y);
}

}  // namespace weft
