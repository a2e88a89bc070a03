#include "runner_impl.hpp"

namespace weft::test {

HostMatrix multiply_one_lane(const HostMatrix& a, const HostMatrix& b, Request request) {
  return multiply_on<Kokkos::DefaultHostExecutionSpace>(a, b, request);
}

}  // namespace weft::test
