// The SVD of batches of random square blocks, whose figures are named size x count, and block
// Jacobi on the case's matrix.
#include "ops/batch.hpp"

#include <weft/block_jacobi.hpp>
#include <weft/svd.hpp>

#if defined(WEFT_BENCH_CUSPARSE) && __has_include(<cusolverDn.h>)
#define WEFT_BENCH_CUSOLVER
#include "contestants/cusparse_support.hpp"

#include <cusolverDn.h>
#include <dlfcn.h>
#endif

namespace bench::ops {
namespace {

using Vector = Kokkos::View<double*, Space>;

/// A, U and V are stored by columns, block after block, as cuSOLVER has them.
struct Blocks {
  int n, count;
  Vector a{"bench::a", std::size_t(n) * n* count};
  Vector u{"bench::u", a.size()}, v{"bench::v", a.size()};
  Vector s{"bench::s", std::size_t(n) * count};

  auto view(const Vector& blocks) const {
    return Kokkos::View<double***, Kokkos::LayoutStride, Space>(
        blocks.data(), Kokkos::LayoutStride(count, n * n, n, 1, n, n));
  }

  /// Restores A and spoils the results.
  void reset() const {
    Kokkos::deep_copy(u, 0);
    Kokkos::deep_copy(v, 0);
    const Vector own = a;
    Kokkos::parallel_for(
        "bench::fill", Range(0, a.size()), KOKKOS_LAMBDA(std::int64_t e) { own(e) = noise(e, 0); });
  }

  /// Counts the elements at which U·S·Vᵀ is not A, UᵀU or VᵀV is not I, or S ascends.
  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t e, std::int64_t& wrong) const {
    const std::int64_t block = e / n / n, first = block * n * n;
    const int i = int(e % n), j = int(e / n % n);
    double product = -noise(e, 0), left = -int(i == j), right = left;
    for (int k = 0; k < n; ++k) {
      product += u(first + k * n + i) * s(block * n + k) * v(first + k * n + j);
      left += u(first + i * n + k) * u(first + j * n + k);
      right += v(first + i * n + k) * v(first + j * n + k);
    }
    const bool ordered = i >= j || s(block * n + i) >= s(block * n + j);
    if (!(fabs(product) + fabs(left) + fabs(right) < 1e-11 && ordered)) ++wrong;
  }

  Trial trial(const std::function<void()>& call) const {
    return {[this] { reset(); }, call,
            [this] {
              std::int64_t wrong = 0;
              Kokkos::parallel_reduce("bench::check", Range(0, a.size()), *this, wrong);
              if (wrong > 0) throw WrongResult(std::to_string(wrong) + " elements differ");
            }};
  }
};

#ifdef WEFT_BENCH_CUSOLVER
/// Loaded on first use: it is large, and the other operations must run without it. Its calls are
/// the same in CUDA 12 and 13.
template <class Function, class... Arguments>
void call_cusolver(const char* name, Arguments... arguments) {
  static void* const library = [] {
    void* newer = dlopen("libcusolver.so.12", RTLD_LAZY);
    return newer != nullptr ? newer : dlopen("libcusolver.so.11", RTLD_LAZY);
  }();
  void* function = library != nullptr ? dlsym(library, name) : nullptr;
  if (function == nullptr) throw std::runtime_error("cuSOLVER is not on the library path");
  if (const int status = reinterpret_cast<Function*>(function)(arguments...); status != 0) {
    throw std::runtime_error(name + (": status " + std::to_string(status)));
  }
}
#define WEFT_CUSOLVER(name, ...) call_cusolver<decltype(name)>(#name, __VA_ARGS__)

/// With its default tolerance and sorted values.
void time_peer(Contest& contest, const std::string& figure, const Blocks& m) {
  static cusolverDnHandle_t handle = nullptr;
  static gesvdjInfo_t parameters = nullptr;
  if (handle == nullptr) WEFT_CUSOLVER(cusolverDnCreate, &handle);
  if (parameters == nullptr) WEFT_CUSOLVER(cusolverDnCreateGesvdjInfo, &parameters);
  int length = 0;
  WEFT_CUSOLVER(cusolverDnDgesvdjBatched_bufferSize, handle, CUSOLVER_EIG_MODE_VECTOR, m.n, m.n,
                m.a.data(), m.n, m.s.data(), m.u.data(), m.n, m.v.data(), m.n, &length, parameters,
                m.count);
  const cuda::Buffer work = cuda::allocate(length * sizeof(double));
  const cuda::Buffer info = cuda::allocate(m.count * sizeof(int));
  contest.time(figure, "gesvdjBatched", m.trial([&] {
    WEFT_CUSOLVER(cusolverDnDgesvdjBatched, handle, CUSOLVER_EIG_MODE_VECTOR, m.n, m.n, m.a.data(),
                  m.n, m.s.data(), m.u.data(), m.n, m.v.data(), m.n,
                  static_cast<double*>(work.get()), length, static_cast<int*>(info.get()),
                  parameters, m.count);
  }));
}
#endif

void time_svd(Contest& contest) {
  constexpr std::pair<int, int> shapes[] = {{3, 100'000}, {4, 100},     {6, 50'000}, {8, 1000},
                                            {16, 100},    {16, 10'000}, {24, 2000},  {32, 1},
                                            {32, 200},    {32, 5000}};
  weft::SvdHandle<double> handle;
  for (const auto& [n, count] : shapes) {
    const Blocks m{n, scaled(contest, count)};
    const std::string figure = std::to_string(n) + 'x' + std::to_string(m.count);
    if (is_timed(contest, figure)) continue;
    const Kokkos::View<double**, Kokkos::LayoutRight, Space> S(m.s.data(), m.count, n);
    const auto A = m.view(m.a), U = m.view(m.u), V = m.view(m.v);
    contest.time(figure, "weft", m.trial([&] { weft::svd(Space(), handle, A, U, S, V); }));
#ifdef WEFT_BENCH_CUSOLVER
    time_peer(contest, figure, m);
#endif
  }
}

/// y = D·x, for the diagonal blocks D.
void multiply_blocks(const Matrix& A, int size, const Vector& x, const Vector& y) {
  Kokkos::parallel_for(
      "bench::multiply_blocks", Range(0, A.num_rows()), KOKKOS_LAMBDA(std::int64_t i) {
        y(i) = 0;
        for (int k = A.row_map(i); k < A.row_map(i + 1); ++k) {
          if (A.entries(k) / size == i / size) y(i) += A.values(k) * x(A.entries(k));
        }
      });
}

/// The cutoff is relative to a block's largest value, so the bound is the block's too.
void expect_near_rows(const Matrix& A, int size, const Vector& actual, const Vector& expected) {
  std::int64_t wrong = 0;
  Kokkos::parallel_reduce(
      "bench::check", Range(0, A.num_rows()),
      KOKKOS_LAMBDA(std::int64_t i, std::int64_t & count) {
        const std::int64_t first = i / size * size;
        const int end = A.row_map(first + size < A.num_rows() ? first + size : A.num_rows());
        double scale = 0;
        for (int k = A.row_map(first); k < end; ++k) scale += fabs(A.values(k));
        if (!(fabs(actual(i) - expected(i)) <= 1e-6 * scale)) ++count;
      },
      wrong);
  if (wrong > 0) throw WrongResult(std::to_string(wrong) + " rows differ");
}

/// Checked by D·D⁺·x = x for an x in the range of D, which holds for singular blocks too.
void time_block_jacobi(Contest& contest) {
  const Matrix& A = contest.a();
  if (A.num_rows() != A.num_cols()) return;
  constexpr int size = 6;
  const Vector x("bench::x", A.num_rows()), y("bench::y", x.size()), back("bench::back", x.size());
  Kokkos::deep_copy(y, 1);
  multiply_blocks(A, size, y, x);
  weft::BlockJacobiHandle<double> handle;
  const auto spoil = [&] { Kokkos::deep_copy(y, NAN); };
  const auto apply = [&] { weft::block_jacobi_apply(Space(), handle, 1, x, 0, y); };
  const auto check = [&] {
    multiply_blocks(A, size, y, back);
    expect_near_rows(A, size, back, x);
  };
  contest.time("setup", "weft",
               {spoil, [&] { weft::block_jacobi_setup(Space(), handle, A, size); },
                [&] {
                  apply();
                  check();
                }});
  contest.time("apply", "weft", {spoil, apply, check});
  contest.time_copy("apply", (size + 2) * x.size() * sizeof(double));
}

const Operation registered[] = {{"svd", once<time_svd>}, {"block_jacobi", time_block_jacobi}};

}  // namespace
}  // namespace bench::ops
