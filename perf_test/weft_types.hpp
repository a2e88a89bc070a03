// From run-time types to the ones that this build of Weft holds.
#pragma once

#include "csr.hpp"

#include <weft/config.hpp>
#include <weft/core/csr_matrix.hpp>

namespace bench {

template <class Scalar, class Space, class Visit>
bool visit_indices(Types types, const Visit& visit) {
  const auto visit_if = [&](auto offset, auto ordinal) {
    if (types.offset_bytes() != sizeof offset || types.ordinal_bytes() != sizeof ordinal) {
      return false;
    }
    visit(weft::CsrMatrix<Scalar, Space, decltype(offset), decltype(ordinal)>());
    return true;
  };
#ifdef WEFT_HAS_32_32
  if (visit_if(std::int32_t(), std::int32_t())) return true;
#endif
#ifdef WEFT_HAS_64_32
  if (visit_if(std::int64_t(), std::int32_t())) return true;
#endif
#ifdef WEFT_HAS_64_64
  if (visit_if(std::int64_t(), std::int64_t())) return true;
#endif
  return false;
}

/// Calls `visit` with an empty CsrMatrix of those types. False if Weft was built without them.
template <class Space, class Visit>
bool visit_types(Types types, const Visit& visit) {
#ifdef WEFT_HAS_FLOAT
  if (types.scalar == ScalarType::real32) return visit_indices<float, Space>(types, visit);
#endif
#ifdef WEFT_HAS_DOUBLE
  if (types.scalar == ScalarType::real64) return visit_indices<double, Space>(types, visit);
#endif
#ifdef WEFT_HAS_COMPLEX_FLOAT
  if (types.scalar == ScalarType::complex32) {
    return visit_indices<Kokkos::complex<float>, Space>(types, visit);
  }
#endif
#ifdef WEFT_HAS_COMPLEX_DOUBLE
  if (types.scalar == ScalarType::complex64) {
    return visit_indices<Kokkos::complex<double>, Space>(types, visit);
  }
#endif
  return false;
}

/// A View of an array that someone else owns.
template <class View>
View borrow(void* data, std::int64_t length) {
  return View(static_cast<typename View::pointer_type>(data), length);
}

}  // namespace bench
