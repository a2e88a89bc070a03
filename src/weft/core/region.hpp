// A Kokkos Tools region that lasts for a scope.
#pragma once

#include <Kokkos_Core.hpp>

namespace weft::detail {

class Region {
 public:
  explicit Region(const char* name) { Kokkos::Profiling::pushRegion(name); }
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region() { Kokkos::Profiling::popRegion(); }
};

}  // namespace weft::detail
