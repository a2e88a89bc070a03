// transpose, on each case's A. On the multigrid cases, whose B is a prolongator P: P's
// transposition, the product PᵀP, ptap, rap and the smoothed prolongator.
#include "ops/contest.hpp"
#include "ops/transpose_peer.hpp"

#include <gallery/transforms.hpp>
#include <weft/galerkin.hpp>
#include <weft/spgemm.hpp>
#include <weft/transpose.hpp>

namespace bench::ops {
namespace {

using Check = std::function<void(const Csr& result, Expect expect)>;

/// An operation's three calls.
template <class Handle>
struct Calls {
  std::function<Matrix(Handle&)> whole;
  std::function<Matrix(Handle&)> symbolic;
  std::function<void(Handle&, const Matrix&)> numeric;
};

/// The figures are weft_bench's: the handle keeps its workspace, and reuse checks no patterns.
template <class Handle>
void time_weft(Contest& contest, const Calls<Handle>& calls, const Check& check) {
  Handle handle({.check_pattern = false});
  Matrix C;
  const auto checked = [&] { check(as_csr(C), {}); };
  contest.time("first", "weft", {[&] { discard(C); }, [&] { C = calls.whole(handle); }, checked});
  discard(C);
  C = calls.symbolic(handle);
  contest.time("reuse", "weft",
               {[&] { spoil_values(as_csr(C)); }, [&] { calls.numeric(handle, C); }, checked});
}

/// Times steps(peer), which returns its result, if there is a peer.
template <class Steps>
void time_peer([[maybe_unused]] Contest& contest, [[maybe_unused]] const Steps& steps,
               [[maybe_unused]] const Check& check) {
#ifdef WEFT_BENCH_TRANSPOSE_PEER
  std::optional<TransposePeer> peer;
  Csr result;
  const auto check_and_spoil = [&] {
    check(result, {});
    spoil(result);
  };
  contest.time("first", WEFT_BENCH_TRANSPOSE_PEER,
               {[&] { peer.emplace(contest.host_threads()); }, [&] { result = steps(*peer); },
                check_and_spoil});
#endif
}

/// The peer's own reuse of R·B, or with an A of R·(A·B). It has none for a transposition, so it is
/// lent Weft's refill of R from B.
void time_peer_reuse([[maybe_unused]] Contest& contest, [[maybe_unused]] const Matrix* A,
                     [[maybe_unused]] const Check& check) {
#ifdef WEFT_BENCH_TRANSPOSE_PEER
  const Entrant& entrant = *find_entrant(WEFT_BENCH_TRANSPOSE_PEER);
  weft::TransposeHandle<Matrix> handle({.check_pattern = false});
  const Matrix R = weft::transpose_symbolic(Space(), handle, contest.b());
  std::vector<std::unique_ptr<Contestant>> stages;
  const auto plan = [&](const Csr& left, const Csr& right) {
    stages.push_back(entrant.make(
        {left, right}, {~std::size_t(0), false, contest.host_threads(), entrant.algorithms[0]}));
    stages.back()->symbolic();
    stages.back()->numeric();
    return stages.back()->result();
  };
  plan(as_csr(R), A != nullptr ? plan(as_csr(*A), as_csr(contest.b())) : as_csr(contest.b()));
  const auto spoil_all = [&] {
    for (const auto& stage : stages) spoil_values(stage->result());
  };
  const auto refill = [&] {
    weft::transpose_numeric(Space(), handle, contest.b(), R);
    for (const auto& stage : stages) stage->numeric();
  };
  contest.time("reuse", entrant.name, {spoil_all, refill, [&] {
                                         check(stages.back()->result(),
                                               {.sorted = entrant.reuse == Reuse::sorted});
                                       }});
#endif
}

/// Against the product of two matrices, given on the host for their patterns and then with values.
Check product_check(const HostProblem& patterns, const Matrix& left, const Matrix& right) {
  const auto checker =
      std::make_shared<Checker>(Operands{as_csr(left), as_csr(right)}, reference_pattern(patterns));
  return [checker](const Csr& result, Expect expect) { checker->check(result, expect); };
}

bool is_multigrid(const Contest& contest) {
  return contest.name() == "poisson_ap" || contest.name() == "elastic_ap";
}

void time_transpose(Contest& contest) {
  // Other cases have these two's A.
  const bool prolongator = is_multigrid(contest);
  const Matrix& A = prolongator ? contest.b() : contest.a();
  const Matrix expected = to_device(transposed(prolongator ? contest.host().b : contest.host().a));
  const Check check = [&](const Csr& result, Expect) { expect_equal(result, as_csr(expected)); };
  time_weft<weft::TransposeHandle<Matrix>>(
      contest,
      {[&](auto& handle) { return weft::transpose(Space(), handle, A); },
       [&](auto& handle) { return weft::transpose_symbolic(Space(), handle, A); },
       [&](auto& handle, const Matrix& T) { weft::transpose_numeric(Space(), handle, A, T); }},
      check);
  contest.time_copy("reuse", A.nnz() * (2 * sizeof(double) + sizeof(int)));
  time_peer(
      contest, [&](auto& peer) { return peer.transpose(as_csr(A)); }, check);
}

void time_transposed_operand(Contest& contest) {
  if (!is_multigrid(contest) && contest.name() != "gram") return;
  const Matrix& B = contest.b();
  const HostMatrix left = transposed(contest.host().b);
  const Check check = product_check({left, contest.host().b}, to_device(left), B);
  const auto operand = weft::transposed(B);
  time_weft<weft::SpgemmHandle<Matrix>>(
      contest,
      {[&](auto& handle) { return weft::spgemm(Space(), handle, operand, B); },
       [&](auto& handle) { return weft::spgemm_symbolic(Space(), handle, operand, B); },
       [&](auto& handle, const Matrix& C) {
         weft::spgemm_numeric(Space(), handle, operand, B, C);
       }},
      check);
  time_peer(
      contest,
      [&](auto& peer) { return peer.multiply(peer.transpose(as_csr(B)), as_csr(B), true); }, check);
  time_peer_reuse(contest, nullptr, check);
}

/// Against R·(A·P), with A·P checked in turn.
Check triple_check(const Contest& contest, const HostMatrix& r, const Matrix& R) {
  const HostProblem& host = contest.host();
  const Matrix AP = weft::spgemm(Space(), contest.a(), contest.b());
  product_check(host, contest.a(), contest.b())(as_csr(AP), {});
  const auto ap =
      std::make_shared<weft::gallery::Matrix>(weft::gallery::product(*host.a.real, *host.b.real));
  return product_check({r, {ap, nullptr}}, R, AP);
}

void time_ptap(Contest& contest) {
  if (!is_multigrid(contest)) return;
  const Matrix& A = contest.a();
  const Matrix& P = contest.b();
  const HostMatrix r = transposed(contest.host().b);
  const Check check = triple_check(contest, r, to_device(r));
  time_weft<weft::GalerkinHandle<Matrix>>(
      contest,
      {[&](auto& handle) { return weft::ptap(Space(), handle, A, P); },
       [&](auto& handle) { return weft::ptap_symbolic(Space(), handle, A, P); },
       [&](auto& handle, const Matrix& C) { weft::ptap_numeric(Space(), handle, A, P, C); }},
      check);
  const auto steps = [&](auto& peer) {
    const Csr R = peer.transpose(as_csr(P));
    return peer.multiply(R, peer.multiply(as_csr(A), as_csr(P), false), true);
  };
  time_peer(contest, steps, check);
  time_peer_reuse(contest, &A, check);
}

void time_rap(Contest& contest) {
  if (!is_multigrid(contest)) return;
  const Matrix& A = contest.a();
  const Matrix& P = contest.b();
  const HostMatrix r = transposed(contest.host().b);
  const Matrix R = to_device(r);
  const Check check = triple_check(contest, r, R);
  time_weft<weft::GalerkinHandle<Matrix>>(
      contest,
      {[&](auto& handle) { return weft::rap(Space(), handle, R, A, P); },
       [&](auto& handle) { return weft::rap_symbolic(Space(), handle, R, A, P); },
       [&](auto& handle, const Matrix& C) { weft::rap_numeric(Space(), handle, R, A, P, C); }},
      check);
  const auto steps = [&](auto& peer) {
    return peer.multiply(as_csr(R), peer.multiply(as_csr(A), as_csr(P), false), true);
  };
  time_peer(contest, steps, check);
}

/// The peer is handed I − ωD⁻¹A ready made.
void time_smoothing(Contest& contest) {
  if (!is_multigrid(contest)) return;
  // Negative, so that nothing cancels and a relative tolerance holds.
  constexpr double omega = -2.0 / 3;
  weft::gallery::Matrix s = *contest.host().a.real;
  weft::gallery::for_each_index(s.num_rows, [&](std::int64_t i) {
    const auto* entries = s.entries.data();
    const auto place = std::find(entries + s.row_map[i], entries + s.row_map[i + 1], i) - entries;
    const double factor = -omega / s.values[place];
    for (auto k = s.row_map[i]; k < s.row_map[i + 1]; ++k) s.values[k] *= factor;
    s.values[place] += 1;
  });
  const Matrix J = to_device(std::move(s));
  const Matrix& A = contest.a();
  const Matrix& P = contest.b();
  const Check check = product_check(contest.host(), J, P);
  time_weft<weft::GalerkinHandle<Matrix>>(
      contest,
      {[&](auto& handle) { return weft::smooth_prolongator(Space(), handle, A, P, omega); },
       [&](auto& handle) { return weft::smooth_prolongator_symbolic(Space(), handle, A, P); },
       [&](auto& handle, const Matrix& S) {
         weft::smooth_prolongator_numeric(Space(), handle, A, P, omega, S);
       }},
      check);
  time_peer(
      contest, [&](auto& peer) { return peer.multiply(as_csr(J), as_csr(P), true); }, check);
}

const std::array registered{
    Operation("transpose", time_transpose), Operation("spgemm_t", time_transposed_operand),
    Operation("ptap", time_ptap), Operation("rap", time_rap), Operation("smooth", time_smoothing)};

}  // namespace
}  // namespace bench::ops
