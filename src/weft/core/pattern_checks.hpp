// Checks on a pattern that all kernel families and back ends share.
#pragma once

#include <weft/core/raw_csr.hpp>

#include <array>

namespace weft::detail {

/// What tells one pattern from another, wherever its arrays are.
struct Fingerprint {
  std::int64_t num_rows = 0;
  std::int64_t num_cols = 0;
  std::int64_t nnz = 0;
  std::uint64_t hash = 0;

  bool operator==(const Fingerprint&) const = default;
};

template <class Space, class Offset, class Ordinal>
class PatternChecks {
 public:
  using Pattern = RawPattern<Offset, Ordinal>;

  /// Throws an error that names the first fault of operand `name`, if it has one. Kernels only
  /// notice that something is wrong, in a pass they make anyway, and then call this for the cause.
  static void validate(const Space& exec, const Pattern& pattern, const char* name);

  /// Hashes two operands and their result in one kernel. Any content is safe.
  static std::array<Fingerprint, 3> fingerprints(const Space& exec,
                                                 const std::array<Pattern, 3>& patterns);
};

}  // namespace weft::detail
