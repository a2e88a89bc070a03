// A case's operands in host memory, before they take any contestant's types.
#pragma once

#include "csr.hpp"

#include <gallery/matrix.hpp>

#include <stdexcept>
#include <string>

namespace bench {

/// Copies share the arrays.
struct HostMatrix {
  std::shared_ptr<const weft::gallery::Matrix> real;
  /// Null for a real matrix. In a complex run it then gets imaginary parts made from the real ones.
  std::shared_ptr<const weft::gallery::Array<double>> imaginary;
};

struct HostProblem {
  HostMatrix a;
  HostMatrix b;

  bool is_square() const { return a.real == b.real; }
};

/// Its rows are sorted.
HostMatrix transposed(const HostMatrix& matrix);

/// The same product with sorted rows. Operands that are sorted already keep their arrays.
HostProblem with_sorted_rows(const HostProblem& problem);

std::int64_t count_products(const HostProblem& problem);

/// What read_problem throws for a complex file in a real run.
class NeedsComplex : public std::runtime_error {
 public:
  NeedsComplex() : std::runtime_error("it needs a complex --scalar") {}
};

/// A·A, or A·A^T if the file's matrix is rectangular. The file is read in the given types.
HostProblem read_problem(const std::string& path, Types types);

}  // namespace bench
