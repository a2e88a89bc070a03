// The definitions that a user's file needs to compile the products' engines for its own types.
#pragma once

#include <weft/bsr_spgemm/engine_impl.hpp>
#include <weft/masked/engine_impl.hpp>
#include <weft/semiring/element.hpp>
#include <weft/spgemm/engine_impl.hpp>
#include <weft/spgemm/gpu/gpu_spgemm.hpp>
#include <weft/spgemm/host/host_spgemm.hpp>
#include <weft/spgemm/host/values_impl.hpp>

namespace weft::detail {

/// As an engine's scalar: the semiring's plain values, which are to be taken as Elements.
template <class Semiring>
struct ValuesOf;

/// Passes a family's calls on to its engine for Elements.
template <template <class...> class Family, class Space, class Semiring, class Offset,
          class Ordinal>
class SemiringEngine : public Family<Space, Element<Semiring>, Offset, Ordinal> {
  using Scalar = Element<Semiring>;
  using Value = typename Semiring::value_type;
  using Base = Family<Space, Scalar, Offset, Ordinal>;

 public:
  explicit SemiringEngine(const Options& options) : Base(options) {}

  template <class... Arguments>
  void multiply(Arguments&&... arguments) {
    Base::multiply(pass(arguments)...);
  }
  template <class... Arguments>
  void symbolic(Arguments&&... arguments) {
    Base::symbolic(pass(arguments)...);
  }
  template <class... Arguments>
  void numeric(Arguments&&... arguments) {
    Base::numeric(pass(arguments)...);
  }

 private:
  template <class Argument>
  static decltype(auto) pass(Argument& argument) {
    using Plain = std::remove_const_t<Argument>;
    if constexpr (std::is_same_v<Plain, Value*>) {
      return reinterpret_cast<Scalar*>(argument);
    } else if constexpr (std::is_same_v<Plain, RawCsr<Value, Offset, Ordinal>>) {
      return RawCsr<Scalar, Offset, Ordinal>{argument.pattern,
                                             reinterpret_cast<const Scalar*>(argument.values)};
    } else if constexpr (std::is_same_v<Plain, RawOperand<RawCsr<Value, Offset, Ordinal>>>) {
      const RawCsr<Value, Offset, Ordinal>& matrix = argument;
      return RawOperand<RawCsr<Scalar, Offset, Ordinal>>{pass(matrix), argument.orientation};
    } else {
      return argument;
    }
  }
};

template <class Space, class Semiring, class Offset, class Ordinal>
class SpgemmEngine<Space, ValuesOf<Semiring>, Offset, Ordinal>
    : public SemiringEngine<SpgemmEngine, Space, Semiring, Offset, Ordinal> {
 public:
  explicit SpgemmEngine(const Options& options) : SpgemmEngine::SemiringEngine(options) {}
};

template <class Space, class Semiring, class Offset, class Ordinal>
class MaskedEngine<Space, ValuesOf<Semiring>, Offset, Ordinal>
    : public SemiringEngine<MaskedEngine, Space, Semiring, Offset, Ordinal> {
 public:
  explicit MaskedEngine(const Options& options) : MaskedEngine::SemiringEngine(options) {}
};

// The shipped types stay the library's, with its compiler flags and its vendor back ends.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define WEFT_SHIPPED_ENGINES(...)                  \
  extern template class SpgemmEngine<__VA_ARGS__>; \
  extern template class MaskedEngine<__VA_ARGS__>; \
  extern template class BsrSpgemmEngine<__VA_ARGS__>;
#define WEFT_SHIPPED_WIDTHS(SPACE, SCALAR)                        \
  WEFT_SHIPPED_ENGINES(SPACE, SCALAR, std::int32_t, std::int32_t) \
  WEFT_SHIPPED_ENGINES(SPACE, SCALAR, std::int64_t, std::int32_t) \
  WEFT_SHIPPED_ENGINES(SPACE, SCALAR, std::int64_t, std::int64_t)
#define WEFT_SHIPPED(SPACE)                          \
  WEFT_SHIPPED_WIDTHS(SPACE, float)                  \
  WEFT_SHIPPED_WIDTHS(SPACE, double)                 \
  WEFT_SHIPPED_WIDTHS(SPACE, Kokkos::complex<float>) \
  WEFT_SHIPPED_WIDTHS(SPACE, Kokkos::complex<double>)
// NOLINTEND(bugprone-macro-parentheses)

#ifdef KOKKOS_ENABLE_SERIAL
WEFT_SHIPPED(Kokkos::Serial)
#endif
#ifdef KOKKOS_ENABLE_OPENMP
WEFT_SHIPPED(Kokkos::OpenMP)
#endif
#ifdef KOKKOS_ENABLE_THREADS
WEFT_SHIPPED(Kokkos::Threads)
#endif
#ifdef KOKKOS_ENABLE_CUDA
WEFT_SHIPPED(Kokkos::Cuda)
#endif

#undef WEFT_SHIPPED
#undef WEFT_SHIPPED_WIDTHS
#undef WEFT_SHIPPED_ENGINES

}  // namespace weft::detail
