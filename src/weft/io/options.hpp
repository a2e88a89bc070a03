#pragma once

#include <functional>
#include <string>

namespace weft {

/// Told the share of the entries that is done, from 0 to 1. Calls come one at a time, from any of
/// the working threads. An exception from it stops the operation.
using ProgressCallback = std::function<void(double)>;

struct ReadOptions {
  /// Swaps each entry's row and column. Complex values are not conjugated.
  bool transpose = false;
  ProgressCallback progress = nullptr;
};

struct WriteOptions {
  /// Goes below the banner, with a % before each of its lines.
  std::string comment = {};
  ProgressCallback progress = nullptr;
};

}  // namespace weft
