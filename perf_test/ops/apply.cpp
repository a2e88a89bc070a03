// spmv, its transposed form, spmm and sddmm, on each case's A, with α = 1 and β = 0. The dense
// operands are positive, and A's values are made so, so that a relative tolerance holds. Where A
// is made of blocks, the figures that end in _bsr take it as such, and the peer still as CSR.
#include "ops/apply_peer.hpp"
#include "ops/blocks.hpp"

#include <weft/sddmm.hpp>
#include <weft/spmm.hpp>
#include <weft/spmv.hpp>
#include <weft/transpose.hpp>

namespace bench::ops {
namespace {

using Values = Kokkos::View<double*, Space>;
using Dense = Kokkos::View<double**, Kokkos::LayoutStride, Space>;
constexpr double tolerance = 1e-11;

Values positive(std::int64_t length) {
  const auto values = uninitialized<double>("bench::dense", length);
  Kokkos::parallel_for(
      "bench::fill", Range(0, length),
      KOKKOS_LAMBDA(std::int64_t i) { values(i) = 1 + double(i * 7919 % 1021) / 1021; });
  return values;
}

Dense view_of(const DenseArray& m) {
  return Dense(m.data, Kokkos::LayoutStride(m.num_rows, m.row_major ? m.num_cols : 1, m.num_cols,
                                            m.row_major ? 1 : m.num_rows));
}

Matrix with_positive_values(const Matrix& a) {
  return {a.num_rows(), a.num_cols(), a.row_map, a.entries, positive(a.nnz())};
}

void plain_product(const Matrix& a, const Dense& x, const Dense& y) {
  const auto columns = std::int64_t(y.extent(1));
  Kokkos::parallel_for(
      "bench::product", Range(0, a.num_rows() * columns), KOKKOS_LAMBDA(std::int64_t i) {
        double sum = 0;
        for (int k = a.row_map(i / columns); k < a.row_map(i / columns + 1); ++k)
          sum += a.values(k) * x(a.entries(k), i % columns);
        y(i / columns, i % columns) = sum;
      });
}

void plain_sample(const Dense& u, const Dense& v, const Matrix& c, const Values& result) {
  Kokkos::parallel_for(
      "bench::sample", Range(0, c.num_rows()), KOKKOS_LAMBDA(std::int64_t i) {
        for (int k = c.row_map(i); k < c.row_map(i + 1); ++k) {
          double sum = 0;
          for (std::size_t j = 0; j < u.extent(1); ++j) sum += u(i, j) * v(j, c.entries(k));
          result(k) = sum;
        }
      });
}

/// Times Weft without and with the pattern check, on its vendor back end, and the fastest of the
/// peer's algorithms.
template <class Handle, class Call>
void compete(Contest& contest, const std::string& figure, const Call& call, const PeerCalls& peer,
             const Values& result, const Values& expected) {
  const auto time = [&](const std::string& contestant, const std::function<void()>& run) {
    contest.time(figure, contestant,
                 {[&] { Kokkos::deep_copy(result, -1); }, run,
                  [&] {
                    expect_equal("element", result.data(), expected.data(),
                                 std::int64_t(result.size()), tolerance);
                  }});
  };
  for (const bool checked : {false, true}) {
    Handle handle({.check_pattern = checked});
    call(handle);
    time(checked ? "checked" : "weft", [&] { call(handle); });
  }
  if (std::string_view(apply_peer) == "cusparse" && !figure.ends_with("_bsr")) {
    Handle handle({.backend = weft::Backend::cusparse, .check_pattern = false});
    call(handle);
    time("vendor", [&] { call(handle); });
  }
  auto& timings = contest.timings;
  const auto first = std::ssize(timings);
  for (const auto& run : peer) time(apply_peer, run);
  std::sort(timings.begin() + first, timings.end(),
            [](const Timing& a, const Timing& b) { return a.ms < b.ms; });
  timings.resize(std::min(std::ssize(timings), first + 1));
}

void time_product(Contest& contest, const std::string& figure, bool transposes,
                  std::int64_t columns, bool row_major) {
  const Matrix A = with_positive_values(contest.a());
  const std::int64_t rows = transposes ? A.num_cols() : A.num_rows();
  const std::int64_t inner = transposes ? A.num_rows() : A.num_cols();
  const Values given = positive(inner * columns);
  const Values result = positive(rows * columns);
  const Values expected = positive(rows * columns);
  const DenseArray x{given.data(), inner, columns, row_major};
  const DenseArray y{result.data(), rows, columns, row_major};
  plain_product(transposes ? weft::transpose(Space(), A) : A, view_of(x),
                view_of({expected.data(), rows, columns, row_major}));
  const PeerCalls peer = peer_products(as_csr(A), transposes, x, y, contest.host_threads());
  const auto compete_with = [&](const auto& matrix, const std::string& name) {
    using Type = std::decay_t<decltype(matrix)>;
    if (columns > 1) {
      const auto call = [&](auto& handle) {
        weft::spmm(Space(), handle, 1, matrix, view_of(x), 0, view_of(y));
      };
      return compete<weft::SpmmHandle<Type>>(contest, name, call, peer, result, expected);
    }
    const auto call = [&](auto& handle) {
      if (!transposes) return weft::spmv(Space(), handle, 1, matrix, given, 0, result);
      weft::spmv(Space(), handle, 1, weft::transposed(matrix), given, 0, result);
    };
    compete<weft::SpmvHandle<Type>>(contest, name, call, peer, result, expected);
  };
  compete_with(A, figure);
  if (const auto blocks = in_full_blocks(A)) compete_with(*blocks, figure + "_bsr");
  if (columns > 1) return;
  contest.time_copy(figure, A.nnz() * (sizeof(double) + sizeof(int)) + A.num_rows() * sizeof(int) +
                                (rows + inner) * sizeof(double));
}

void time_spmv(Contest& contest) {
  time_product(contest, "plain", false, 1, true);
  time_product(contest, "transposed", true, 1, true);
}

template <bool row_major>
void time_spmm(Contest& contest) {
  for (const int columns : {4, 16, 64})
    time_product(contest, std::to_string(columns), false, columns, row_major);
}

/// U's rows and V's columns are contiguous.
void time_sddmm(Contest& contest) {
  const Matrix C = with_positive_values(contest.a());
  const Values expected = positive(C.nnz());
  for (const std::int64_t inner : {16, 64}) {
    const Values left = positive(C.num_rows() * inner);
    const Values right = positive(inner * C.num_cols());
    const DenseArray u{left.data(), C.num_rows(), inner, true};
    const DenseArray v{right.data(), inner, C.num_cols(), false};
    plain_sample(view_of(u), view_of(v), C, expected);
    const auto call = [&](auto& handle) {
      weft::sddmm(Space(), handle, 1, view_of(u), view_of(v), 0, C);
    };
    compete<weft::SddmmHandle<Matrix>>(contest, std::to_string(inner), call,
                                       peer_samples(u, v, as_csr(C)), C.values, expected);
  }
}

const std::array registered{Operation("spmv", time_spmv), Operation("spmm", time_spmm<true>),
                            Operation("spmm_left", time_spmm<false>),
                            Operation("sddmm", time_sddmm)};

}  // namespace
}  // namespace bench::ops
