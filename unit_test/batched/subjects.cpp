#include "subject.hpp"

#include <support/typed_matrix.hpp>
#include <weft/banded.hpp>
#include <weft/block_jacobi.hpp>
#include <weft/svd.hpp>

#ifdef WEFT_TEST_SIMULATED
#include <support/simulated.hpp>
#include <weft/banded/engine_impl.hpp>
#include <weft/svd/engine_impl.hpp>
#endif

#include <gtest/gtest.h>

namespace weft::test {
namespace {

/// Space is Matrix's, or one that is derived from it.
template <class Matrix, class Space>
class CallsOn final : public BatchedCalls {
  using Scalar = typename Matrix::scalar_type;
  using Real = detail::batched::RealOf<Scalar>;
  using Memory = typename Matrix::memory_space;

 public:
  explicit CallsOn(const Options& options) : banded_(options), svd_(options), jacobi_(options) {}

  static void bind(BatchedSubject& subject) {
    subject.make_calls = [](const Options& options) {
      return std::unique_ptr<BatchedCalls>(new CallsOn(options));
    };
  }

  void solve(const Instance& on, Solver solver, const std::vector<Strided>& diagonals,
             const Strided& b, const Strided& x) override {
    const auto d = [&](int k) { return view<const Scalar**>(diagonals[k]); };
    if (solver == Solver::pentadiagonal) {
      return solve_pentadiagonal(exec(on), banded_, Pentadiagonal{d(0), d(1), d(2), d(3), d(4)},
                                 view<Scalar**>(b), view<Scalar**>(x));
    }
    solve_tridiagonal(exec(on), banded_, Tridiagonal{d(0), d(1), d(2)}, view<Scalar**>(b),
                      view<Scalar**>(x),
                      solver == Solver::plain ? Pivoting::none : Pivoting::partial);
  }
  void check_pivots(const Instance& on) override { weft::check_pivots(exec(on), banded_); }
  std::size_t peak_solver_bytes() const override { return banded_.peak_memory_bytes(); }

  void svd(const Instance& on, const Strided& a, const Strided& u, const Strided& s,
           const Strided& v) override {
    weft::svd(exec(on), svd_, view<Scalar***>(a), view<Scalar***>(u), view<Real**>(s),
              view<Scalar***>(v));
  }
  void singular_values(const Instance& on, const Strided& a, const Strided& s) override {
    weft::singular_values(exec(on), svd_, view<Scalar***>(a), view<Real**>(s));
  }
  void pseudo_inverse(const Instance& on, const Strided& a, const Strided& x,
                      std::optional<double> cutoff) override {
    weft::pseudo_inverse(exec(on), svd_, view<Scalar***>(a), view<Scalar***>(x), cutoff);
  }

  Index setup(const Instance& on, const DeviceMatrix& a, int height, int width,
              int block_size) override {
    const auto m = typed<Matrix>(a);
    if (height == 0) return block_jacobi_setup(exec(on), jacobi_, m, block_size);
    const BsrMatrix<Scalar, typename Matrix::execution_space, typename Matrix::offset_type,
                    typename Matrix::ordinal_type>
        blocks(m.num_rows(), m.num_cols(), {height, width}, m.row_map, m.entries, m.values);
    return block_jacobi_setup(exec(on), jacobi_, blocks, block_size);
  }
  void apply(const Instance& on, double alpha, const Strided& x, double beta,
             const Strided& y) override {
    block_jacobi_apply(exec(on), jacobi_, Real(alpha), view<Scalar**>(x), Real(beta),
                       view<Scalar**>(y));
  }
  Strided inverses() override {
    const auto blocks = jacobi_.inverses();
    Strided result{{{}, const_cast<Scalar*>(blocks.data()), Index(blocks.size())}};
    for (int d = 0; d < 3; ++d) {
      result.extents[d] = Index(blocks.extent(d));
      result.strides[d] = Index(blocks.stride(d));
    }
    return result;
  }

 private:
  static Space exec(const Instance& on) { return Space{exec_of<Matrix>(on)}; }

  template <class Data>
  static auto view(const Strided& m) {
    using View = Kokkos::View<Data, Kokkos::LayoutStride, Memory, Kokkos::MemoryUnmanaged>;
    const auto& [n, step] = std::tie(m.extents, m.strides);
    return View(static_cast<typename View::pointer_type>(m.array.data),
                unsigned(View::rank) == 2
                    ? Kokkos::LayoutStride(n[0], step[0], n[1], step[1])
                    : Kokkos::LayoutStride(n[0], step[0], n[1], step[1], n[2], step[2]));
  }

  BandedHandle<Scalar, Space> banded_;
  SvdHandle<Scalar, Space> svd_;
  BlockJacobiHandle<Scalar, Space> jacobi_;
};

template <class Matrix>
using PublicCalls = CallsOn<Matrix, typename Matrix::execution_space>;

#if defined(WEFT_TEST_SIMULATED) && defined(WEFT_HAS_DOUBLE) && defined(WEFT_HAS_32_32)
#define WEFT_SIMULATED_MATRIX CsrMatrix<double, Kokkos::DefaultHostExecutionSpace>
#elif defined(WEFT_TEST_SIMULATED) && defined(WEFT_HAS_COMPLEX_FLOAT) && defined(WEFT_HAS_64_64)
#define WEFT_SIMULATED_MATRIX \
  CsrMatrix<Kokkos::complex<float>, Kokkos::DefaultHostExecutionSpace, std::int64_t, std::int64_t>
#endif

#ifdef WEFT_SIMULATED_MATRIX
template <class Matrix>
using SimulatedCalls = CallsOn<Matrix, Simulated>;
#endif

#ifdef WEFT_HAS_DOUBLE
TEST(BatchedCallsWithoutAHandle, TakeOrdinaryViews) {
  using Vector = Kokkos::View<double*, Kokkos::HostSpace>;
  using Blocks = Kokkos::View<double***, Kokkos::HostSpace>;
  const Kokkos::DefaultHostExecutionSpace exec;
  double numbers[] = {1, 1, 3, 3, 4, 4, 4, 4, 1, 1};
  const Vector one(numbers, 2), three(numbers + 2, 2), b(numbers + 4, 2), x(numbers + 6, 2);
  solve_tridiagonal(exec, Tridiagonal{one, three, one}, b, x);
  EXPECT_DOUBLE_EQ(x(0), 1);
  solve_pentadiagonal(exec, Pentadiagonal{one, one, three, one, one}, b, b);
  EXPECT_DOUBLE_EQ(b(1), 1);

  double block[] = {0, 2, -4, 0}, left[4], right[4], values[2];
  const Blocks A(block, 1, 2, 2), U(left, 1, 2, 2), V(right, 1, 2, 2);
  const Kokkos::View<double**, Kokkos::HostSpace> S(values, 1, 2);
  singular_values(exec, A, S);
  EXPECT_DOUBLE_EQ(S(0, 1), 2);
  svd(exec, A, U, S, V);
  EXPECT_DOUBLE_EQ(U(0, 1, 0) * S(0, 0) * V(0, 0, 0), -4);
  pseudo_inverse(exec, A, A);
  EXPECT_DOUBLE_EQ(A(0, 0, 1), -0.25);
}
#endif

}  // namespace

std::vector<BatchedSubject> batched_subjects() {
  auto subjects = shipped_subjects<BatchedSubject, PublicCalls>(Backends::native);
#ifdef WEFT_SIMULATED_MATRIX
  add_subjects<SimulatedCalls, WEFT_SIMULATED_MATRIX>(subjects, Backends::native, "_simulated");
  subjects.back().simulated = true;
#endif
  return subjects;
}

}  // namespace weft::test
