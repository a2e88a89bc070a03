#pragma once

#include "inputs/host_problem.hpp"

namespace bench {

struct PatternSummary {
  std::int64_t nnz = 0;
  std::uint64_t hash = 0;
};

/// The size and hash of the product's pattern, found on host threads without any contestant's code.
PatternSummary reference_pattern(const HostProblem& problem);

}  // namespace bench
