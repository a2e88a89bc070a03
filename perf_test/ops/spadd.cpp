// αA + βB and α·A·B + β·D. A sum has for B the case's A with some entries moved by a column.
#include "ops/contest.hpp"

#include <weft/spadd.hpp>
#include <weft/spgemm.hpp>
#include <weft/spgemm_add.hpp>

#ifdef WEFT_BENCH_CUSPARSE
#include "contestants/cusparse_support.hpp"
#endif
#ifdef WEFT_BENCH_MKL
#include "contestants/mkl_support.hpp"
#endif

namespace bench::ops {
namespace {

using Plain = weft::gallery::Matrix;

// Powers of two, so that every contestant's result is exact to the bit.
constexpr double alpha = 2;
constexpr double beta = 0.5;

/// Each entry that has a free place to its right moves there, or not, at random.
Plain nudged(Plain m) {
  std::uint64_t state = 1;
  for (int i = 0; i < m.num_rows; ++i) {
    int taken = m.num_cols;
    for (std::int64_t k = m.row_map[i + 1]; k-- > m.row_map[i];) {
      state = state * 6364136223846793005U + 1442695040888963407U;
      m.entries[k] += int(state >> 63) & int(m.entries[k] + 1 < taken);
      taken = m.entries[k];
    }
  }
  return m;
}

Plain reference_sum(const Plain& a, const Plain& b) {
  Plain c{a.num_rows, a.num_cols, {0}, {}, {}};
  c.entries.reserve(a.nnz() + b.nnz());
  c.values.reserve(a.nnz() + b.nnz());
  for (int i = 0; i < a.num_rows; ++i) {
    for (std::int64_t j = a.row_map[i], k = b.row_map[i];
         j < a.row_map[i + 1] || k < b.row_map[i + 1];) {
      const int x = j < a.row_map[i + 1] ? a.entries[j] : a.num_cols;
      const int y = k < b.row_map[i + 1] ? b.entries[k] : a.num_cols;
      c.entries.push_back(std::min(x, y));
      c.values.push_back((x <= y ? alpha * a.values[j++] : 0) +
                         (y <= x ? beta * b.values[k++] : 0));
    }
    c.row_map.push_back(c.nnz());
  }
  return c;
}

#ifdef WEFT_BENCH_CUSPARSE
void time_cusparse(Contest& contest, const Matrix& a, const Matrix& b, const Matrix& expected) {
  using namespace cuda;
  cusparseMatDescr_t general = nullptr;
  check(cusparseCreateMatDescr(&general), "CreateMatDescr");
  const Owned<cusparseMatDescr_t, cusparseDestroyMatDescr> owner(general);
  Matrix c;
  Buffer buffer;
  const auto with_operands = [&](auto function, double* values, int* row_map, int* entries,
                                 auto last) {
    check(function(library(), a.num_rows(), a.num_cols(), &alpha, general, a.nnz(), a.values.data(),
                   a.row_map.data(), a.entries.data(), &beta, general, b.nnz(), b.values.data(),
                   b.row_map.data(), b.entries.data(), general, values, row_map, entries, last),
          "csrgeam2");
  };
  const auto fill = [&] {
    with_operands(cusparseDcsrgeam2, c.values.data(), c.row_map.data(), c.entries.data(),
                  buffer.get());
  };
  const auto add = [&] {
    const auto row_map = uninitialized<int>("bench::row_map", a.row_map.size());
    std::size_t bytes = 0;
    with_operands(cusparseDcsrgeam2_bufferSizeExt, nullptr, row_map.data(), nullptr, &bytes);
    buffer = allocate(bytes);
    int nnz = 0;
    check(
        cusparseXcsrgeam2Nnz(library(), a.num_rows(), a.num_cols(), general, a.nnz(),
                             a.row_map.data(), a.entries.data(), general, b.nnz(), b.row_map.data(),
                             b.entries.data(), general, row_map.data(), &nnz, buffer.get()),
        "csrgeam2Nnz");
    c = Matrix(a.num_rows(), a.num_cols(), row_map, uninitialized<int>("bench::entries", nnz),
               uninitialized<double>("bench::values", nnz));
    fill();
  };
  const auto is_right = [&] { expect_equal(as_csr(c), as_csr(expected)); };
  contest.time("first", "cusparse", {[&] { discard(c), buffer.reset(); }, add, is_right});
  if (buffer)
    contest.time("reuse", "cusparse", {[&] { Kokkos::deep_copy(c.values, -1); }, fill, is_right});
}
#endif

#ifdef WEFT_BENCH_MKL
/// MKL has no β, so it is given βB ready made, and it is not asked to sort its result.
void time_mkl(Contest& contest, const Matrix& a, Plain b, const Matrix& expected) {
  mkl::use_threads(contest.host_threads());
  for (double& value : b.values) value *= beta;
  const Matrix scaled_b = to_device(std::move(b));
  mkl::Handle c;
  const auto add = [&] {
    sparse_matrix_t made = nullptr;
    mkl::check(mkl_sparse_d_add(SPARSE_OPERATION_NON_TRANSPOSE, mkl::describe(as_csr(a)).get(),
                                alpha, mkl::describe(as_csr(scaled_b)).get(), &made),
               "mkl_sparse_d_add");
    c.reset(made);
  };
  const auto is_right = [&] {
    mkl::check(mkl_sparse_order(c.get()), "mkl_sparse_order");
    expect_equal(mkl::arrays_of(c), as_csr(expected));
  };
  contest.time("first", "mkl", {[&] { c.reset(); }, add, is_right});
}
#endif

void time_spadd(Contest& contest) {
  const Matrix& a = contest.a();
  const Plain other = nudged(*contest.host().a.real);
  const Matrix b = to_device(other);
  const Matrix expected = to_device(reference_sum(*contest.host().a.real, other));
  Matrix c;
  const auto is_right = [&] { expect_equal(as_csr(c), as_csr(expected)); };
  contest.time(
      "first", "weft",
      {[&] { discard(c); }, [&] { c = weft::spadd(Space(), alpha, a, beta, b); }, is_right});

  weft::SpaddHandle<Matrix> handle({.check_pattern = false});
  c = weft::spadd_symbolic(Space(), handle, a, b);
  contest.time("reuse", "weft",
               {[&] { Kokkos::deep_copy(c.values, -1); },
                [&] { weft::spadd_numeric(Space(), handle, alpha, a, beta, b, c); }, is_right});
  contest.time_copy("reuse",
                    (a.values.size() + b.values.size() + c.values.size()) * sizeof(double));
#ifdef WEFT_BENCH_CUSPARSE
  weft::SpaddHandle<Matrix> vendor({.backend = weft::Backend::cusparse});
  contest.time("first", "weft-cusparse",
               {[&] { discard(c); }, [&] { c = weft::spadd(Space(), vendor, alpha, a, beta, b); },
                is_right});
  time_cusparse(contest, a, b, expected);
#endif
#ifdef WEFT_BENCH_MKL
  time_mkl(contest, a, other, expected);
#endif
}

/// D is B, as in a smoothing step, and the product alone is shown beside it. The result is checked
/// against the two calls, which weft_bench and the entry above check.
void time_spgemm_add(Contest& contest) {
  constexpr std::int64_t most_products = 400'000'000;
  const Matrix& a = contest.a();
  const Matrix& b = contest.b();
  if (a.num_rows() != b.num_rows() || count_products(contest.host()) > most_products) return;
  const Matrix expected = weft::spadd(Space(), alpha, weft::spgemm(Space(), a, b), beta, b);
  Matrix c;
  const auto is_right = [&] { expect_equal(as_csr(c), as_csr(expected), 1e-12); };
  contest.time("first", "weft",
               {[&] { discard(c); }, [&] { c = weft::spgemm_add(Space(), alpha, a, b, beta, b); },
                is_right});
  contest.time("first", "spgemm",
               {[&] { discard(c); }, [&] { c = weft::spgemm(Space(), a, b); }, [] {}});
  weft::SpgemmAddHandle<Matrix> handle({.check_pattern = false});
  c = weft::spgemm_add_symbolic(Space(), handle, a, b, b);
  contest.time(
      "reuse", "weft",
      {[&] { Kokkos::deep_copy(c.values, -1); },
       [&] { weft::spgemm_add_numeric(Space(), handle, alpha, a, b, beta, b, c); }, is_right});
}

const Operation registered_sum("spadd", time_spadd);
const Operation registered_product("spgemm_add", time_spgemm_add);

}  // namespace
}  // namespace bench::ops
