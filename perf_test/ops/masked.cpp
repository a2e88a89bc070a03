// Masked products of a case's square A: A·A under A and under its complement, and the triangle
// count's L·L under L, the part of A below the diagonal. Results are checked against the whole
// product, filtered here.
#include "contestants/contestant.hpp"
#include "inputs/upload.hpp"
#include "ops/contest.hpp"

#include <weft/core/arithmetic.hpp>
#include <weft/core/arrays.hpp>
#include <weft/masked.hpp>
#include <weft/spgemm.hpp>

namespace bench::ops {
namespace {

constexpr double tolerance = 1e-9;

HostMatrix below_diagonal(const weft::gallery::Matrix& a) {
  weft::gallery::Matrix lower{a.num_rows, a.num_cols, {0}, {}, {}};
  for (std::int32_t row = 0; row < a.num_rows; ++row) {
    for (auto k = a.row_map[row]; k < a.row_map[row + 1] && a.entries[k] < row; ++k) {
      lower.entries.push_back(a.entries[k]);
      lower.values.push_back(a.values[k]);
    }
    lower.row_map.push_back(lower.nnz());
  }
  return {std::make_shared<weft::gallery::Matrix>(std::move(lower)), nullptr};
}

/// `mask` has sorted rows.
Matrix filtered(const Matrix& whole, const Matrix& mask, bool complement) {
  using weft::detail::count_below;
  const std::int64_t nnz = whole.nnz();
  const auto before = uninitialized<int>("bench::kept", nnz + 1);
  weft::detail::prefix_sums(
      Space(), nnz, before.data(), KOKKOS_LAMBDA(std::int64_t k) {
        const int row = count_below(whole.row_map.data() + 1, whole.num_rows(), int(k) + 1);
        const int* places = mask.entries.data() + mask.row_map(row);
        const int length = mask.row_map(row + 1) - mask.row_map(row);
        const int at = count_below(places, length, whole.entries(k));
        return int((at < length && places[at] == whole.entries(k)) != complement);
      });
  const int kept = weft::detail::read_back(Space(), before.data() + nnz);
  const Matrix c(whole.num_rows(), whole.num_cols(),
                 uninitialized<int>("bench::row_map", whole.row_map.size()),
                 uninitialized<int>("bench::entries", kept),
                 uninitialized<double>("bench::values", kept));
  Kokkos::parallel_for(
      "bench::filter", Range(0, std::max<std::int64_t>(nnz, c.num_rows() + 1)),
      KOKKOS_LAMBDA(std::int64_t k) {
        if (k <= c.num_rows()) c.row_map(k) = before(whole.row_map(k));
        if (k >= nnz || before(k) == before(k + 1)) return;
        c.entries(before(k)) = whole.entries(k);
        c.values(before(k)) = whole.values(k);
      });
  return c;
}

/// A peer's result, with 32-bit indices.
Matrix narrowed(const Csr& wide) {
  const CsrArrays from(wide);
  const Matrix c(int(wide.num_rows), int(wide.num_cols),
                 uninitialized<int>("bench::row_map", wide.num_rows + 1),
                 uninitialized<int>("bench::entries", wide.nnz),
                 Matrix::values_type(static_cast<double*>(wide.values), wide.nnz));
  Kokkos::parallel_for(
      "bench::narrow", Range(0, std::max(wide.nnz, wide.num_rows + 1)),
      KOKKOS_LAMBDA(std::int64_t k) {
        if (k <= from.num_rows) c.row_map(k) = int(from.row_map[k]);
        if (k < from.nnz) c.entries(k) = int(from.entries[k]);
      });
  return c;
}

/// Returns A·A under A, or under its complement, after timing one call of it.
Matrix time_first(Contest& contest, const char* figure, const HostMatrix& host, const Matrix& A,
                  weft::Keep keep) {
  const bool complement = keep == weft::Keep::complement;
  const Matrix expected = filtered(weft::spgemm(Space(), A, A), A, complement);
  Matrix C;
  weft::MaskedSpgemmHandle<Matrix> handle;
  contest.time(
      figure, "weft",
      {[&] { discard(C); }, [&] { C = weft::masked_spgemm(Space(), handle, A, A, A, keep); },
       [&] { expect_equal(as_csr(C), as_csr(expected), tolerance); }});
  C = {};
  handle = {};
  if (const Entrant* graphblas = find_entrant("graphblas")) {
    const auto operands = upload({host, host}, *graphblas->types_for(Types()));
    const auto peer =
        graphblas->make(*operands, {0, true, contest.host_threads(), "", &operands->a, complement});
    contest.time(
        figure, "graphblas",
        {[&] { peer->discard(); }, [&] { peer->multiply(); },
         [&] { expect_equal(as_csr(narrowed(peer->result())), as_csr(expected), tolerance); }});
  } else {
    weft::SpgemmHandle<Matrix> whole;
    contest.time(figure, "unmasked",
                 {[&] { C = {}; }, [&] { C = weft::spgemm(Space(), whole, A, A); }, [] {}});
  }
  return expected;
}

const Operation registered("masked", [](Contest& contest) {
  if (!contest.host().is_square()) return;
  const Matrix& A = contest.a();
  const Matrix expected = time_first(contest, "first", contest.host().a, A, weft::Keep::mask);

  weft::MaskedSpgemmHandle<Matrix> handle;
  const Matrix C = weft::masked_spgemm_symbolic(Space(), handle, A, A, A);
  contest.time("reuse", "weft",
               {[&] { spoil_values(as_csr(C)); },
                [&] { weft::masked_spgemm_numeric(Space(), handle, A, A, C); },
                [&] { expect_equal(as_csr(C), as_csr(expected), tolerance); }});

  const HostMatrix lower = below_diagonal(*contest.host().a.real);
  time_first(contest, "triangles", lower, to_device(lower), weft::Keep::mask);
  time_first(contest, "complement", contest.host().a, A, weft::Keep::complement);
});

}  // namespace
}  // namespace bench::ops
