// The native GPU back end, run on the host.
#pragma once

#include <support/host_matrix.hpp>

#include <limits>
#include <set>
#include <string>

namespace weft::test {

struct Request {
  bool planned = false;  ///< symbolic and numeric, rather than multiply.
  std::size_t budget = std::numeric_limits<std::size_t>::max();
  /// Of the simulated device. With few, striding loops go round and each class of rows has its own
  /// launch; with many, classes share launches.
  int threads = 768;
};

/// The product of the real parts, with a team of one lane.
HostMatrix multiply_one_lane(const HostMatrix& a, const HostMatrix& b, Request request);

/// The same, with simulated teams as wide as a GPU's.
HostMatrix multiply_simulated(const HostMatrix& a, const HostMatrix& b, Request request);

/// The labels of the team kernels that the last multiply_simulated launched.
const std::set<std::string>& simulated_kernels();

}  // namespace weft::test
