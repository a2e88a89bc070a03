// The right sum, by a method that shares nothing with the library, and operands to try it on.
#pragma once

#include <support/generators.hpp>

#include <string>

namespace weft::test {

/// The structural sum, with sorted rows. A zero coefficient gives zeros.
HostMatrix sum(Value alpha, const HostMatrix& a, Value beta, const HostMatrix& b);

struct Addends {
  std::string name;
  HostMatrix a;
  HostMatrix b;
};

/// Sorted operands whose rows, runs of empty rows and matches straddle tiles of `tile` steps.
std::vector<Addends> straddling_addends(Index tile);

/// Operands of any shape and order, with up to about `size` entries.
Addends random_addends(Generator& generator, Index size);

/// `a`, which has entries, with one offset or column made invalid.
HostMatrix damaged(Generator& generator, HostMatrix a);

/// `a` with one pair of neighbours in a row swapped or made equal, if the chosen row has a pair.
HostMatrix disturbed(Generator& generator, HostMatrix a);

}  // namespace weft::test
