// One call of transpose, of a product with transposed operands, or of a multigrid product, with its
// right answer by a method that shares nothing with the library.
#pragma once

#include <support/host_matrix.hpp>

#include <array>
#include <string>

namespace weft::test {

enum class Family { transpose, product, ptap, rap, smooth };
enum class Taken { plain, transposed, conjugated };

struct Operation {
  Family family = Family::transpose;
  /// How transpose reads its operand, and a product its two.
  std::array<Taken, 2> reads{Taken::transposed, Taken::plain};
  Value omega = 0.5;
};

struct Task {
  std::string name;
  Operation operation;
  /// In the order of the call.
  std::vector<HostMatrix> operands;

  /// For the operands, or their real parts.
  HostMatrix expected(bool complex) const;
  /// The letter by which errors name an operand.
  std::string letter(std::size_t operand) const;
};

/// `a` with a diagonal of powers of two, by which division is exact.
HostMatrix with_diagonal(const HostMatrix& a);

/// A task of each operation, with operands of about `size` rows. Results are exact in every scalar
/// type. With `disorder`, rows are unsorted and repeat columns.
std::vector<Task> every_operation(std::uint64_t seed, Index size, bool disorder);

/// Transpositions that between them take every path of the kernels, and sit at their thresholds.
const std::vector<Task>& transpositions();

}  // namespace weft::test
