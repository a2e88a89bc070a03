// Sorting, the parts of a matrix, and the conversions, each on the case's left operand.
#include "ops/contest.hpp"
#include "ops/conversion_peers.hpp"

#include <gallery/transforms.hpp>
#include <weft/convert.hpp>
#include <weft/operations.hpp>

#include <cmath>
#include <numeric>

namespace bench::ops {
namespace {

namespace gallery = weft::gallery;
using gallery::Index;
using Coo = weft::CooMatrix<double>;
using Bsr = weft::BsrMatrix<double>;

#ifdef WEFT_BENCH_CUSPARSE
constexpr bool has_cusparse = true;
#else
constexpr bool has_cusparse = false;
#endif

/// An array of element(i) in the execution space's memory.
template <class T, class Element>
Kokkos::View<T*, Space> tabulate(std::int64_t length, const Element& element) {
  const auto array = uninitialized<T>("bench::operand", length);
  const auto host = Kokkos::create_mirror_view(array);
  gallery::for_each_index(length, [&](std::int64_t i) { host(i) = T(element(i)); });
  Kokkos::deep_copy(array, host);
  return array;
}

/// A step that visits each of `count` positions once, far from the last.
std::int64_t scattering_step(std::int64_t count) {
  auto step = std::int64_t(0.618 * double(count));
  while (count > 0 && std::gcd(step, count) != 1) ++step;
  return step;
}

/// Gives a pattern the values value(row, column), and uploads it.
Matrix filled(gallery::Matrix m, const std::function<double(Index, Index)>& value) {
  m.values.resize(m.nnz());
  gallery::for_each_index(m.num_rows, [&](std::int64_t row) {
    for (auto k = m.row_map[row]; k < m.row_map[row + 1]; ++k) {
      m.values[k] = value(Index(row), m.entries[k]);
    }
  });
  return to_device(std::move(m));
}

/// Zero where a sorted matrix stores nothing.
double element(const gallery::Matrix& a, Index row, Index column) {
  const auto columns = row_of(a, row);
  const auto found = std::ranges::lower_bound(columns, column);
  return found != columns.end() && *found == column ? a.values[&*found - a.entries.data()] : 0;
}

Matrix with_values_of(const gallery::Matrix& a, gallery::Matrix pattern) {
  return filled(std::move(pattern), [&](Index i, Index j) { return element(a, i, j); });
}

/// The entries k of the leading rows for which keep(row, k) holds.
Matrix part(const gallery::Matrix& a, Index num_rows, Index num_cols,
            const std::function<bool(Index, std::int64_t)>& keep) {
  return with_values_of(a, gallery::from_rows(num_rows, num_cols, [&](Index row, auto& columns) {
                          for (auto k = a.row_map[row]; k < a.row_map[row + 1]; ++k) {
                            if (keep(row, k)) columns.push_back(a.entries[k]);
                          }
                        }));
}

/// Other formats pose as CSR, to be spoiled and compared.
Matrix posing(const Coo& m) {
  return {m.num_rows(), m.num_cols(), m.rows, m.columns, m.values};
}
Matrix posing(const Bsr& m) {
  return {m.num_block_rows(), m.num_block_cols(), m.row_map, m.entries, m.values};
}
Matrix posing(const weft::CscMatrix<double>& m) {
  return {m.num_cols(), m.num_rows(), m.col_map, m.entries, m.values};
}

void expect_arrays(const Csr& actual, const Matrix& expected) {
  if (actual.nnz != expected.nnz()) throw WrongResult(std::to_string(actual.nnz) + " entries");
  expect_equal("offset or row", static_cast<int*>(actual.row_map), expected.row_map.data(),
               std::int64_t(expected.row_map.size()));
  expect_equal("column", static_cast<int*>(actual.entries), expected.entries.data(), actual.nnz);
  expect_equal("value", static_cast<double*>(actual.values), expected.values.data(),
               std::ssize(expected.values));
}

void time_weft(Contest& contest, const char* figure, const Matrix& expected,
               const std::function<Matrix()>& call) {
  Matrix b;
  const auto drop = [&] {
    Kokkos::deep_copy(b.row_map, -1);
    Kokkos::deep_copy(b.entries, -1);
    Kokkos::deep_copy(b.values, -1);
    b = Matrix();
  };
  contest.time(figure, "weft",
               {drop, [&] { b = call(); }, [&] { expect_arrays(as_csr(b), expected); }});
  drop();
}

/// For a peer that leaves its rows unsorted.
[[maybe_unused]] void expect_arrays_once_sorted(const Csr& actual, const Matrix& expected) {
  const Matrix unsorted(
      expected.num_rows(), expected.num_cols(),
      Matrix::row_map_type(static_cast<int*>(actual.row_map), expected.row_map.size()),
      Matrix::entries_type(static_cast<int*>(actual.entries), actual.nnz),
      Matrix::values_type(static_cast<double*>(actual.values), actual.nnz));
  const Matrix sorted = weft::sort_and_merge(Space(), unsorted);
  expect_arrays(as_csr(sorted), expected);
}

[[maybe_unused]] void time_peer(Contest& contest, const char* figure, const Matrix& expected,
                                const std::function<peer::Owned()>& call,
                                const std::function<void()>& prepare = {},
                                decltype(&expect_arrays) check = expect_arrays) {
  peer::Owned b;
  const auto before = [&] {
    b = {};
    if (prepare) prepare();
  };
  contest.time(figure, "cusparse", {before, [&] { b = call(); }, [&] { check(b, expected); }});
}

/// For a peer that sorts in place. Copying its operand and making its identity are not timed.
[[maybe_unused]] void time_sorting_peer(Contest& contest, const char* figure, const Matrix& a,
                                        peer::Owned (*sort)(const Csr&, int*)) {
  const auto identity = tabulate<int>(a.nnz(), std::identity());
  const auto order = uninitialized<int>("bench::order", a.nnz());
  const Matrix copy(a.num_rows(), a.num_cols(), uninitialized<int>("bench::copy", a.row_map.size()),
                    uninitialized<int>("bench::copy", a.nnz()), a.values);
  time_peer(
      contest, figure, contest.a(), [&] { return sort(as_csr(copy), order.data()); },
      [&] {
        Kokkos::deep_copy(order, identity);
        Kokkos::deep_copy(copy.row_map, a.row_map);
        Kokkos::deep_copy(copy.entries, a.entries);
      });
}

template <class Operand>
void time_refill(Contest& contest, weft::RefillHandle<Matrix>& handle, const Operand& a,
                 const Matrix& b) {
  contest.time("refill", "weft",
               {[&] { spoil_values(as_csr(b)); }, [&] { refill(Space(), handle, a, b); },
                [&] { expect_arrays(as_csr(b), contest.a()); }});
}

template <bool with_peer>
void sorting(Contest& contest) {
  const gallery::Matrix& host = *contest.host().a.real;
  const Matrix a = with_values_of(host, gallery::unsorted(host));
  time_weft(contest, "first", contest.a(), [&] { return sort_and_merge(Space(), a); });
  if constexpr (with_peer) time_sorting_peer(contest, "first", a, peer::sort_rows);
  weft::RefillHandle<Matrix> handle({.check_pattern = false});
  time_refill(contest, handle, a, sort_and_merge(Space(), handle, a));
  bool is_sorted = false;
  contest.time("validate", "weft",
               {{},
                [&] { is_sorted = validate(Space(), contest.a()); },
                [&] {
                  if (!is_sorted) throw WrongResult("A is sorted");
                }});
}

void parts(Contest& contest) {
  const gallery::Matrix& host = *contest.host().a.real;
  const Matrix& a = contest.a();
  const Index m = host.num_rows;
  const Index n = host.num_cols;
  time_weft(contest, "lower",
            part(host, m, n, [&](Index i, auto k) { return host.entries[k] <= i; }),
            [&] { return lower_triangle(Space(), a); });

  auto sizes = host.values;
  for (double& size : sizes) size = std::abs(size);
  const auto middle = sizes.begin() + std::ssize(sizes) / 2;
  std::ranges::nth_element(sizes, middle);
  const double cut = sizes.empty() ? 0 : std::nextafter(*middle, 0.0);
  const Matrix large =
      part(host, m, n, [&](Index, auto k) { return std::abs(host.values[k]) > cut; });
  time_weft(contest, "prune", large, [&] { return prune(Space(), a, {.threshold = cut}); });
  time_weft(contest, "percent", large, [&] { return prune(Space(), a, {.percent = 50}); });

  const auto factor = [](std::int64_t i) { return double(1 << i % 4); };
  const auto left = tabulate<double>(m, factor);
  const auto right = tabulate<double>(n, factor);
  time_weft(
      contest, "scale",
      filled(host, [&](Index i, Index j) { return factor(i) * element(host, i, j) * factor(j); }),
      [&] { return scale(Space(), a, left, right); });

  const auto on_diagonal = [&](std::int64_t i) { return element(host, Index(i), Index(i)); };
  time_weft(contest, "diagonal", {0, 0, {}, {}, tabulate<double>(std::min(m, n), on_diagonal)},
            [&] { return Matrix(0, 0, {}, {}, diagonal(Space(), a)); });

  if (m != n) return;
  gallery::Columns order(m);
  const std::int64_t step = scattering_step(m);
  for (Index i = 0; i < m; ++i) order[i] = Index(i * step % m);
  const auto indices = tabulate<int>(m, [&](std::int64_t i) { return order[i]; });
  time_weft(contest, "permute",
            filled(gallery::renumbered(host, order),
                   [&](Index i, Index j) { return element(host, order[i], order[j]); }),
            [&] { return permute(Space(), a, indices, indices); });
}

/// Triplet k is the matrix's entry k·step, modulo their number.
Coo listed(const gallery::Matrix& a, std::int64_t step) {
  const std::int64_t nnz = a.nnz();
  gallery::Array<Index> rows(nnz);
  gallery::for_each_index(a.num_rows, [&](std::int64_t row) {
    std::fill(rows.begin() + a.row_map[row], rows.begin() + a.row_map[row + 1], Index(row));
  });
  return {a.num_rows, a.num_cols, tabulate<int>(nnz, [&](auto k) { return rows[k * step % nnz]; }),
          tabulate<int>(nnz, [&](auto k) { return a.entries[k * step % nnz]; }),
          tabulate<double>(nnz, [&](auto k) { return a.values[k * step % nnz]; })};
}

template <bool with_peer>
void triplets(Contest& contest) {
  const Matrix& a = contest.a();
  const Coo ordered = listed(*contest.host().a.real, 1);
  time_weft(contest, "to", posing(ordered), [&] { return posing(to_coo(Space(), a)); });
  time_weft(contest, "ordered", a, [&] { return to_csr(Space(), ordered); });
  const Coo unordered = listed(*contest.host().a.real, scattering_step(a.nnz()));
  time_weft(contest, "unordered", a, [&] { return to_csr(Space(), unordered); });
  weft::RefillHandle<Matrix> handle({.check_pattern = false});
  time_refill(contest, handle, unordered, to_csr(Space(), handle, unordered));
  if constexpr (with_peer) {
    time_peer(contest, "to", posing(ordered), [&] { return peer::to_coo(as_csr(a)); });
    time_peer(contest, "ordered", a,
              [&] { return peer::from_ordered_coo(as_csr(posing(ordered))); });
    time_sorting_peer(contest, "unordered", posing(unordered), peer::from_unordered_coo);
  }
}

/// Its peer is that of the transpose, whose kernels it runs.
void columns(Contest& contest) {
  const Matrix t = to_device(transposed(contest.host().a));
  const weft::CscMatrix<double> csc(t.num_cols(), t.num_rows(), t.row_map, t.entries, t.values);
  time_weft(contest, "to", t, [&] { return posing(to_csc(Space(), contest.a())); });
  time_weft(contest, "from", contest.a(), [&] { return to_csr(Space(), csc); });
}

template <bool with_peer>
void blocks(Contest& contest) {
  const gallery::Matrix& host = *contest.host().a.real;
  const Index common = std::gcd(host.num_rows, host.num_cols);
  const int size = common % 3 == 0 ? 3 : 2;
  if (common % size != 0) return;
  const gallery::Matrix pattern =
      gallery::from_rows(host.num_rows / size, host.num_cols / size, [&](Index row, auto& list) {
        for (auto k = host.row_map[row * size]; k < host.row_map[(row + 1) * size]; ++k) {
          list.push_back(host.entries[k] / size);
        }
      });
  gallery::Array<double> values(pattern.nnz() * size * size);
  gallery::for_each_index(pattern.num_rows, [&](std::int64_t row) {
    auto value = values.begin() + pattern.row_map[row] * size * size;
    for (const Index column : row_of(pattern, Index(row))) {
      for (int e = 0; e < size * size; ++e) {
        *value++ = element(host, Index(row) * size + e / size, column * size + e % size);
      }
    }
  });
  const Bsr bsr(pattern.num_rows, pattern.num_cols, {size, size},
                tabulate<int>(pattern.num_rows + 1, [&](auto i) { return pattern.row_map[i]; }),
                tabulate<int>(pattern.nnz(), [&](auto k) { return pattern.entries[k]; }),
                tabulate<double>(std::ssize(values), [&](auto k) { return values[k]; }));
  const Matrix full = with_values_of(host, gallery::blocked(pattern, size, size));
  const Matrix& a = contest.a();
  time_weft(contest, "to", posing(bsr), [&] { return posing(to_bsr(Space(), a, {size, size})); });
  time_weft(contest, "from", full, [&] { return to_csr(Space(), bsr); });
  if constexpr (with_peer) {
    time_peer(contest, "to", posing(bsr), [&] { return peer::to_bsr(as_csr(a), size); });
    time_peer(contest, "from", full, [&] { return peer::from_bsr(as_csr(posing(bsr)), size); });
  }
}

/// On the matrix's leading rows and columns.
template <bool with_peer, class Layout>
void dense_in(Contest& contest, const char* to, const char* from) {
  constexpr bool by_columns = std::is_same_v<Layout, Kokkos::LayoutLeft>;
  const gallery::Matrix& host = *contest.host().a.real;
  const auto side = Index(std::ceil(6000 * std::sqrt(contest.settings().size)));
  const Index m = std::min(host.num_rows, side);
  const Index n = std::min(host.num_cols, side);
  const Matrix a =
      part(host, m, n, [&](Index, auto k) { return host.entries[k] < n && host.values[k] != 0; });
  const auto expected = tabulate<double>(std::int64_t(m) * n, [&](std::int64_t e) {
    return by_columns ? element(host, Index(e % m), Index(e / m))
                      : element(host, Index(e / n), Index(e % n));
  });
  const auto array = uninitialized<double>("bench::dense", expected.size());
  using Dense = Kokkos::View<double**, Layout, Space>;
  Trial trial{[&] { Kokkos::deep_copy(array, -1); },
              [&] { to_dense(Space(), a, Dense(array.data(), m, n)); },
              [&] { expect_equal("element", array.data(), expected.data(), std::ssize(array)); }};
  contest.time(to, "weft", trial);
  time_weft(contest, from, a,
            [&] { return weft::from_dense<Matrix>(Space(), Dense(expected.data(), m, n)); });
  if constexpr (with_peer) {
    trial.call = [&] { peer::to_dense(as_csr(a), array.data(), by_columns); };
    contest.time(to, "cusparse", trial);
    time_peer(
        contest, from, a, [&] { return peer::from_dense(as_csr(a), expected.data(), by_columns); },
        {}, expect_arrays_once_sorted);
  }
}

void dense(Contest& contest) {
  dense_in<has_cusparse, Kokkos::LayoutLeft>(contest, "to_left", "from_left");
  dense_in<has_cusparse, Kokkos::LayoutRight>(contest, "to_right", "from_right");
}

const Operation registered[] = {{"sort", sorting<has_cusparse>}, {"parts", parts},
                                {"coo", triplets<has_cusparse>}, {"csc", columns},
                                {"bsr", blocks<has_cusparse>},   {"dense", dense}};

}  // namespace
}  // namespace bench::ops
