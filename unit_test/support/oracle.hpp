// The right answer, by a method that shares nothing with the library.
#pragma once

#include <support/host_matrix.hpp>

namespace weft::test {

/// The structural product, with sorted rows.
HostMatrix product(const HostMatrix& a, const HostMatrix& b);

/// The entries of `a` at the places that `mask` stores or, for its `complement`, at all others.
HostMatrix masked(const HostMatrix& a, const HostMatrix& mask, bool complement);

/// For each entry of a·b, how far rounding with machine epsilon `epsilon` can move it, in whatever
/// order its terms are added.
std::vector<double> rounding_bounds(HostMatrix a, HostMatrix b, double epsilon);

}  // namespace weft::test
