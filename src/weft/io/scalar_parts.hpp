// Tells real scalars from complex ones.
#pragma once

#include <Kokkos_Core.hpp>

namespace weft::detail {

template <class Scalar>
struct ScalarParts {
  using Real = Scalar;
  static constexpr bool is_complex = false;
};

template <class Part>
struct ScalarParts<Kokkos::complex<Part>> {
  using Real = Part;
  static constexpr bool is_complex = true;
};

}  // namespace weft::detail
