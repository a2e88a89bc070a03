// Runs the host planner and value kernels directly: with any instruction set that the processor
// has, and on plain threads, of any number, whatever Kokkos was built with.
#pragma once

#include <support/host_matrix.hpp>
#include <weft/spgemm/host/isa.hpp>
#include <weft/spgemm/host/plan.hpp>

#include <gtest/gtest.h>

#include <limits>
#include <set>

namespace weft::test {

using detail::host::Isa;
using detail::host::Method;

struct Settings {
  Isa isa = detail::host::best_isa();
  int threads = 1;
  std::size_t budget = std::numeric_limits<std::size_t>::max();
  bool reuse = false;  ///< Plan and refill, in place of one call.
  bool shed = false;   ///< Drop all optional memory between the passes.
};

struct Outcome {
  HostMatrix c;
  std::set<Method> methods;  ///< Of the rows with entries.
  std::size_t distinct_maps = 0;
  std::size_t peak_bytes = 0;
  int most_workers = 0;
};

/// One compiled combination of types.
struct Build {
  const char* name;
  bool complex;
  Index most_columns;
  Outcome (*multiply)(const HostMatrix& a, const HostMatrix& b, const Settings& settings);
};

const std::vector<Build>& builds();
std::vector<Isa> isas();

/// Every build and instruction set gives the oracle's product, in one call and on a plan.
testing::AssertionResult all_multiply(const HostMatrix& a, const HostMatrix& b,
                                      Settings settings = {});

}  // namespace weft::test
