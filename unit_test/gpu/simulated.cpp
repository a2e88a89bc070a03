#include "runner_impl.hpp"

#include <support/simulated.hpp>

template class weft::detail::gpu::Planner<weft::test::Simulated, int, int>;

namespace weft::test {

HostMatrix multiply_simulated(const HostMatrix& a, const HostMatrix& b, Request request) {
  Simulated::launched.clear();
  Simulated::device_threads = request.threads;
  return multiply_on<Simulated>(a, b, request);
}

const std::set<std::string>& simulated_kernels() {
  return Simulated::launched;
}

}  // namespace weft::test
