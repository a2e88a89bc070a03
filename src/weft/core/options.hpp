// What every family's handle is made from.
#pragma once

#include <weft/core/backend.hpp>

#include <cstddef>
#include <limits>

namespace weft {

struct Options {
  /// A named back end that cannot take the problem throws the reason.
  Backend backend = Backend::automatic;
  /// The most bytes of workspace and plan that the handle holds at once. Operands and results do
  /// not count.
  std::size_t memory_budget = std::numeric_limits<std::size_t>::max();
  /// Whether a numeric call verifies the patterns of its operands and result. Without the check the
  /// call is asynchronous and can be captured in a graph, and other patterns are undefined
  /// behaviour.
  bool check_pattern = true;
};

using SpgemmOptions = Options;

}  // namespace weft
