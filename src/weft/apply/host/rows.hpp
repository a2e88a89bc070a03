// The kernels that read a CSR or BSR pattern as it is, compiled once for all host spaces.
// Each returns false if the pattern is not valid.
#pragma once

#include <weft/apply/engine.hpp>
#include <weft/apply/host/bundles.hpp>
#include <weft/apply/host/shares.hpp>

namespace weft::detail::applying::cpu {

/// Whether a pattern is known to be valid. If not, it is checked as it is read.
enum class Trust { no, yes };

template <class Scalar, class Offset, class Ordinal>
struct RowKernels {
  using Pattern = RawPattern<Offset, Ordinal>;

  struct Matrix {
    Pattern pattern;
    const Scalar* values;
    /// Where each entry's value or block is, if the pattern is a transposed copy.
    const Offset* sources;
    /// As it is read, which for a transposed copy is not as it is stored.
    BlockShape block;
    bool conjugated;
  };

  static bool multiply(const host::Workers& workers, const Matrix& a, Trust trust,
                       const DenseUpdate<Scalar>& job);
  /// On one thread, where `a` is the pattern as stored. The bits are those of the bundles.
  static bool multiply_transposed(const host::Workers& workers, const Pattern& a, Trust trust,
                                  const VectorUpdate<Scalar>& job);
  static bool sample(const host::Workers& workers, const Pattern& c, Trust trust,
                     const SampledUpdate<Scalar>& job);
};

}  // namespace weft::detail::applying::cpu
