// The product in the min-plus semiring, beside the plus-times product of the same matrices.
#include "ops/contest.hpp"

#include <weft/semiring.hpp>

namespace bench::ops {
namespace {

/// Overwrites the values of the pattern `c`. A minimum is exact in any order, so atomics serve.
void least_sums(const Matrix& a, const Matrix& b, const Matrix& c) {
  using weft::detail::count_below;
  Kokkos::deep_copy(c.values, INFINITY);
  Kokkos::parallel_for(
      "bench::least_sums", Range(0, a.nnz()), KOKKOS_LAMBDA(std::int64_t k) {
        const int row = count_below(a.row_map.data() + 1, a.num_rows(), int(k) + 1);
        const int begin = c.row_map(row);
        for (int l = b.row_map(a.entries(k)); l < b.row_map(a.entries(k) + 1); ++l) {
          const int slot = count_below(&c.entries(begin), c.row_map(row + 1) - begin, b.entries(l));
          Kokkos::atomic_fetch_min(&c.values(begin + slot), a.values(k) + b.values(l));
        }
      });
}

const Operation registered("min_plus", [](Contest& contest) {
  const Matrix& A = contest.a();
  const Matrix& B = contest.b();
  weft::SpgemmHandle<Matrix> plain;
  const Matrix expected = weft::spgemm(Space(), plain, A, B);
  least_sums(A, B, expected);

  weft::SpgemmHandle<weft::WithSemiring<Matrix, weft::MinPlus<double>>> handle;
  Matrix C;
  const auto check = [&] { expect_equal(as_csr(C), as_csr(expected)); };
  const auto time_calls = [&](const char* contestant, auto& own,
                              const std::function<void()>& test) {
    contest.time("first", contestant,
                 {[&] { discard(C); }, [&] { C = weft::spgemm(Space(), own, A, B); }, test});
    C = weft::spgemm_symbolic(Space(), own, A, B);
    contest.time("reuse", contestant,
                 {[&] { spoil_values(as_csr(C)); },
                  [&] { weft::spgemm_numeric(Space(), own, A, B, C); }, test});
  };
  time_calls("weft", handle, check);
  time_calls("plus-times", plain, [] {});
});

}  // namespace
}  // namespace bench::ops
