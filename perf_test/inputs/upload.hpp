#pragma once

#include "inputs/host_problem.hpp"

namespace bench {

/// A copy of the operands in the execution space's memory, in the given types. It owns its arrays.
/// Throws if their entries are too many for the offsets.
std::shared_ptr<const Operands> upload(const HostProblem& problem, Types types);

}  // namespace bench
