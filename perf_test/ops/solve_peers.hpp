// Other libraries' triangular solves, incomplete factorisations and colourings.
#pragma once

#include "csr.hpp"

#include <functional>
#include <string>
#include <vector>

namespace bench::ops {

/// The matrices are sorted, in double precision with 32-bit indices, and outlive the peer.
struct SolvePeer {
  std::string name;
  /// Untimed: drops the last analysis, or restores what `run` overwrites.
  std::function<void()> reset;
  /// May be empty.
  std::function<void()> analyse;
  std::function<void()> run;
  /// Untimed: brings the result to where it was asked for. May be empty.
  std::function<void()> collect = {};
};

/// `t` holds one triangle, with its diagonal. b and x are row-major.
std::vector<SolvePeer> sptrsv_peers(const Csr& t, bool upper, double* b, double* x, int columns,
                                    int threads);

/// They fill `values`, which go with a's pattern. For Cholesky, `a` is a lower triangle.
std::vector<SolvePeer> factor_peers(const Csr& a, bool cholesky, double* values, int threads);

/// They fill `colours`, from 0, and `order`.
std::vector<SolvePeer> colouring_peers(const Csr& a, int* colours, int* order);

}  // namespace bench::ops
