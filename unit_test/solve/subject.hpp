// The calls of sptrsv.hpp, ilu0.hpp, ic0.hpp and colouring.hpp, with their types erased.
#pragma once

#include <support/matrix_type.hpp>
#include <weft/solve/pivots.hpp>

#include <array>
#include <optional>

namespace weft::test {

enum class Op { plain, conjugated, transposed, conjugate_transposed };
enum class Factorisation { ilu0, ic0 };

/// With a block size, `matrix` counts blocks and has all their values.
struct Square {
  DeviceMatrix matrix;
  int block = 0;
};

struct Form {
  Triangle triangle = Triangle::lower;
  Diagonal diagonal = Diagonal::stored;
  Op op = Op::plain;
};

/// Elements of `array`, the first of them at `first`. One column goes as a View of rank 1.
struct Columns {
  Array array;
  Index first = 0;
  Index num_rows = 0, num_cols = 0, row_stride = 0, col_stride = 0;

  Index place(Index i, Index j) const { return first + i * row_stride + j * col_stride; }
};

/// One handle of each kind, or without options none.
class Solvers {
 public:
  virtual ~Solvers() = default;

  virtual void analyse(Form form, const Square& a) = 0;
  virtual void solve(Form form, const Square& a, const Columns& b, const Columns& x,
                     Value alpha) = 0;
  virtual void check_pivots() = 0;
  /// Without a boost, the symbolic call.
  virtual Square factor(Factorisation kind, const Square& a, const std::optional<Boost>& boost) = 0;
  virtual void refactor(Factorisation kind, const Square& a, const Square& f) = 0;
  virtual Index boosted(Factorisation kind) = 0;
  /// The offsets, the order and the colours.
  virtual std::array<Array, 3> colour(const Square& a) = 0;
  virtual Backend backend() const = 0;
  virtual std::size_t peak_memory_bytes() const = 0;
};

struct SolveSubject : MatrixType {
  std::unique_ptr<Solvers> (*make_solvers)(const Instance&,
                                           const std::optional<Options>&) = nullptr;
};

const std::vector<SolveSubject>& solve_subjects();

/// The GPU's kernels on simulated warps, in a build without a device.
void add_simulated(std::vector<SolveSubject>& subjects);

}  // namespace weft::test
