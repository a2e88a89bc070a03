// The banded solvers, the SVD and block Jacobi, with their types erased.
#pragma once

#include <support/matrix_type.hpp>

#include <array>
#include <optional>

namespace weft::test {

/// A View of up to three dimensions in the subject's memory. The unused ones have extent 1.
struct Strided {
  Array array;
  std::array<Index, 3> extents{};
  std::array<Index, 3> strides{};
};

enum class Solver { pivoted, plain, pentadiagonal };

/// One handle of each kind.
class BatchedCalls {
 public:
  virtual ~BatchedCalls() = default;

  virtual void solve(const Instance& on, Solver solver, const std::vector<Strided>& diagonals,
                     const Strided& b, const Strided& x) = 0;
  virtual void check_pivots(const Instance& on) = 0;
  virtual std::size_t peak_solver_bytes() const = 0;

  virtual void svd(const Instance& on, const Strided& a, const Strided& u, const Strided& s,
                   const Strided& v) = 0;
  virtual void singular_values(const Instance& on, const Strided& a, const Strided& s) = 0;
  virtual void pseudo_inverse(const Instance& on, const Strided& a, const Strided& x,
                              std::optional<double> cutoff) = 0;

  /// With a `height` other than 0, `a` is a pattern of blocks with the values of all elements.
  virtual Index setup(const Instance& on, const DeviceMatrix& a, int height, int width,
                      int block_size) = 0;
  virtual void apply(const Instance& on, double alpha, const Strided& x, double beta,
                     const Strided& y) = 0;
  virtual Strided inverses() = 0;
};

struct BatchedSubject : MatrixType {
  std::unique_ptr<BatchedCalls> (*make_calls)(const Options& options) = nullptr;
  /// Whether it runs the GPU's kernels on the host's fibres.
  bool simulated = false;
};

std::vector<BatchedSubject> batched_subjects();

}  // namespace weft::test
