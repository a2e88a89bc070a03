// sptrsv, ilu0, ic0 and colour, on each square case's pattern with a full diagonal. Its values are
// those of a dominant M-matrix, so that every factorisation exists and no sum cancels. Results are
// compared with plain sequential ones.
#include "ops/contest.hpp"
#include "ops/solve_peers.hpp"

#include <weft/colouring.hpp>
#include <weft/ic0.hpp>
#include <weft/ilu0.hpp>
#include <weft/sptrsv.hpp>

#include <cmath>
#include <iostream>
#include <set>

namespace bench::ops {
namespace {

using Host = weft::gallery::Matrix;
using Values = Kokkos::View<double*, Space>;
using Dense = Kokkos::View<double**, Kokkos::LayoutRight, Space>;
constexpr double tolerance = 1e-9;

enum class Part { all, lower, upper };

bool is_square(const Contest& contest) {
  return contest.a().num_rows() == contest.a().num_cols();
}

Host dominant(const Contest& contest, Part part) {
  const Host& a = *contest.host().a.real;
  std::vector<double> weights(a.num_rows, 1);
  for (const int column : a.entries) ++weights[column];
  Host m{a.num_rows, a.num_cols, {0}, {}, {}};
  m.entries.reserve(a.nnz() + a.num_rows);
  m.values.reserve(a.nnz() + a.num_rows);
  for (int i = 0; i < a.num_rows; ++i) {
    const auto add = [&](int column, double value) {
      m.entries.push_back(column);
      m.values.push_back(value);
    };
    const auto add_side = [&](bool upper) {
      for (std::int64_t k = a.row_map[i]; k < a.row_map[i + 1]; ++k) {
        if (upper ? a.entries[k] > i : a.entries[k] < i)
          add(a.entries[k], -0.5 - double(k % 64) / 128);
      }
    };
    if (part != Part::upper) add_side(false);
    add(i, weights[i] + double(a.row_map[i + 1] - a.row_map[i]));
    if (part != Part::lower) add_side(true);
    m.row_map.push_back(m.nnz());
  }
  return m;
}

template <class Vector>
Values on_device(const Vector& values) {
  const auto copy = uninitialized<double>("bench::values", values.size());
  Kokkos::deep_copy(copy,
                    Kokkos::View<const double*, Kokkos::HostSpace>(values.data(), values.size()));
  return copy;
}

std::vector<double> plain_solve(const Host& t, bool upper, std::vector<double> x, int columns) {
  for (std::int64_t turn = 0; turn < t.num_rows; ++turn) {
    const std::int64_t i = upper ? t.num_rows - 1 - turn : turn;
    const std::int64_t pivot = upper ? t.row_map[i] : t.row_map[i + 1] - 1;
    for (int c = 0; c < columns; ++c) {
      for (std::int64_t k = t.row_map[i]; k < t.row_map[i + 1]; ++k) {
        if (k != pivot)
          x[i * columns + c] -= t.values[k] * x[std::int64_t(t.entries[k]) * columns + c];
      }
      x[i * columns + c] /= t.values[pivot];
    }
  }
  return x;
}

Host plain_factor(Host f, bool cholesky) {
  std::vector<std::int64_t> places(f.num_rows, -1);
  std::vector<std::int64_t> pivots(f.num_rows);
  auto& v = f.values;
  for (int i = 0; i < f.num_rows; ++i) {
    const std::int64_t begin = f.row_map[i];
    for (std::int64_t k = begin; k < f.row_map[i + 1]; ++k) places[f.entries[k]] = k;
    pivots[i] = places[i];
    for (std::int64_t k = begin; k < pivots[i]; ++k) {
      const int j = f.entries[k];
      for (std::int64_t e = f.row_map[j]; cholesky && e < pivots[j]; ++e) {
        if (places[f.entries[e]] >= begin) v[k] -= v[places[f.entries[e]]] * v[e];
      }
      v[k] /= v[pivots[j]];
      if (cholesky) v[pivots[i]] -= v[k] * v[k];
      for (std::int64_t e = pivots[j] + 1; e < f.row_map[j + 1]; ++e) {
        if (places[f.entries[e]] >= begin) v[places[f.entries[e]]] -= v[k] * v[e];
      }
    }
    if (cholesky) v[pivots[i]] = std::sqrt(v[pivots[i]]);
  }
  return f;
}

/// Of a peer's several algorithms, only the fastest counts.
void keep_fastest(Contest& contest) {
  const std::vector<Timing> all = contest.timings;
  std::erase_if(contest.timings, [&](const Timing& own) {
    return std::ranges::any_of(all, [&](const Timing& other) {
      return other.figure == own.figure && other.contestant == own.contestant && other.ms < own.ms;
    });
  });
}

void time_triangle(Contest& contest, weft::Triangle triangle, int columns) {
  if (!is_square(contest)) return;
  const bool upper = triangle == weft::Triangle::upper;
  const Host host = dominant(contest, upper ? Part::upper : Part::lower);
  std::vector<double> given(std::size_t(host.num_rows) * columns);
  for (std::size_t i = 0; i < given.size(); ++i) given[i] = 1 + double(i % 1021) / 1021;
  const Matrix T = to_device(host);
  const Values b = on_device(given);
  const Values x = on_device(given);
  const Values expected = on_device(plain_solve(host, upper, given, columns));

  auto peers = sptrsv_peers(as_csr(T), upper, b.data(), x.data(), columns, contest.host_threads());
  weft::SptrsvHandle<Matrix> handle;
  const auto own = [&](const char* name, bool checked) {
    return SolvePeer{
        name, [&, checked] { handle = weft::SptrsvHandle<Matrix>({.check_pattern = checked}); },
        [&] { weft::sptrsv_symbolic(Space(), handle, triangle, T); },
        [&] {
          weft::sptrsv(Space(), handle, triangle, weft::Diagonal::stored, T,
                       Dense(b.data(), host.num_rows, columns),
                       Dense(x.data(), host.num_rows, columns));
        }};
  };
  peers.insert(peers.begin(), {own("weft", false), own("checked", true)});
  const auto spoil = [&] { Kokkos::deep_copy(x, -1); };
  const auto check = [&] {
    expect_equal("element", x.data(), expected.data(), std::int64_t(x.size()), tolerance);
  };
  const std::string side = upper ? "upper" : "lower";
  for (const SolvePeer& peer : peers) {
    // The solves that follow check the last analysis.
    const std::size_t failures = contest.failures.size();
    contest.time(side + "_analysis", peer.name, {peer.reset, peer.analyse, [] {}});
    if (contest.failures.size() == failures)
      contest.time(side, peer.name, {spoil, peer.run, check});
    peer.reset();
  }
}

void time_sptrsv(Contest& contest) {
  time_triangle(contest, weft::Triangle::lower, 1);
  time_triangle(contest, weft::Triangle::upper, 1);
}

void time_sptrsm(Contest& contest) {
  time_triangle(contest, weft::Triangle::lower, 8);
}

template <bool cholesky>
void time_factor(Contest& contest) {
  if (!is_square(contest)) return;
  const Host host = dominant(contest, cholesky ? Part::lower : Part::all);
  const Matrix A = to_device(host);
  const Matrix expected = to_device(plain_factor(host, cholesky));
  Matrix F;
  const auto check = [&] { expect_equal(as_csr(F), as_csr(expected), tolerance); };
  contest.time("first", "weft",
               {[&] { discard(F); },
                [&] { F = cholesky ? weft::ic0(Space(), A) : weft::ilu0(Space(), A); }, check});

  std::conditional_t<cholesky, weft::Ic0Handle<Matrix>, weft::Ilu0Handle<Matrix>> handle(
      {.check_pattern = false});
  std::function<void()> numeric;
  if constexpr (cholesky) {
    F = weft::ic0_symbolic(Space(), handle, A);
    numeric = [&] { weft::ic0_numeric(Space(), handle, A, F); };
  } else {
    F = weft::ilu0_symbolic(Space(), handle, A);
    numeric = [&] { weft::ilu0_numeric(Space(), handle, A, F); };
  }
  contest.time("again", "weft", {[&] { Kokkos::deep_copy(F.values, -1); }, numeric, check});

  for (const SolvePeer& peer :
       factor_peers(as_csr(A), cholesky, F.values.data(), contest.host_threads())) {
    const auto before = [&] {
      Kokkos::deep_copy(F.values, -1);
      if (peer.reset) peer.reset();
    };
    const auto whole = [&] {
      if (peer.analyse) peer.analyse();
      peer.run();
    };
    const auto after = [&] {
      if (peer.collect) peer.collect();
      check();
    };
    const std::size_t failures = contest.failures.size();
    contest.time("first", peer.name, {before, whole, after});
    if (contest.failures.size() == failures)
      contest.time("again", peer.name, {before, peer.run, after});
  }
  keep_fastest(contest);
}

/// The entries that join two rows of one colour.
std::int64_t clashes(const Matrix& a, const Kokkos::View<int*, Space>& colours) {
  std::int64_t total = 0;
  Kokkos::parallel_reduce(
      "bench::clashes", Range(0, a.num_rows()),
      KOKKOS_LAMBDA(std::int64_t i, std::int64_t & count) {
        for (int k = a.row_map(i); k < a.row_map(i + 1); ++k) {
          if (a.entries(k) != i && colours(a.entries(k)) == colours(i)) ++count;
        }
      },
      total);
  return total;
}

/// The figure "colours" holds counts in place of times. A peer's clashes are shown, but are no
/// failure: csrcolor takes only symmetric patterns.
void time_colour(Contest& contest) {
  if (!is_square(contest)) return;
  const Matrix A = to_device(dominant(contest, Part::all));
  Kokkos::View<int*, Space> colours;
  const auto count = [&](const std::string& contestant) {
    const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), colours);
    const std::set<int> distinct(host.data(), host.data() + host.size());
    contest.timings.push_back({"colours", contestant, double(distinct.size()), {}});
  };
  contest.time("first", "weft",
               {[&] { colours = {}; }, [&] { colours = weft::colour(Space(), A).colours; },
                [&] {
                  if (clashes(A, colours) > 0) throw WrongResult("neighbours share a colour");
                }});
  count("weft");
  const auto order = uninitialized<int>("bench::order", A.num_rows());
  for (const SolvePeer& peer : colouring_peers(as_csr(A), colours.data(), order.data())) {
    contest.time("first", peer.name, {[&] { Kokkos::deep_copy(colours, -1); }, peer.run, [] {}});
    count(peer.name);
    if (const std::int64_t found = clashes(A, colours); found > 0) {
      std::cout << "  " << peer.name << " leaves " << found << " clashes in " << contest.name()
                << '\n';
    }
  }
}

const std::array registered{Operation("sptrsv", time_sptrsv), Operation("sptrsm", time_sptrsm),
                            Operation("ilu0", time_factor<false>),
                            Operation("ic0", time_factor<true>), Operation("colour", time_colour)};

}  // namespace
}  // namespace bench::ops
