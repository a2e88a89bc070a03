// The product as block matrices, for the cases whose operands are made of dense blocks. The
// contestant "csr" is Weft's product of the same matrices, entry by entry.
#include "ops/blocks.hpp"

#include <weft/bsr_spgemm.hpp>
#include <weft/spgemm.hpp>

namespace bench::ops {
namespace {

/// The pattern of blocks, with as many values.
Matrix pattern_of(const Bsr& m) {
  return {m.num_block_rows(), m.num_block_cols(), m.row_map, m.entries, m.values};
}

const Operation registered("bsr_spgemm", [](Contest& contest) {
  const auto A = in_full_blocks(contest.a());
  const auto B = A ? in_full_blocks(contest.b(), A->block_shape().width) : std::nullopt;
  if (!B) return;
  weft::SpgemmHandle<Matrix> plain;
  Matrix whole = weft::spgemm(Space(), plain, contest.a(), contest.b());
  const Bsr expected =
      weft::to_bsr(Space(), whole, {A->block_shape().height, B->block_shape().width});

  weft::BsrSpgemmHandle<Bsr> handle;
  Bsr C;
  const auto spoil_blocks = [&] { Kokkos::deep_copy(C.values, -1); };
  const auto check = [&] {
    constexpr double tolerance = 1e-9;
    expect_equal(as_csr(pattern_of(C)), as_csr(pattern_of(expected)), tolerance);
    expect_equal("element", C.values.data(), expected.values.data(), C.values.size(), tolerance);
  };
  contest.time("first", "weft",
               {[&] {
                  spoil_blocks();
                  C = {};
                },
                [&] { C = weft::spgemm(Space(), handle, *A, *B); }, check});
  contest.time("first", "csr",
               {[&] { whole = {}; },
                [&] { whole = weft::spgemm(Space(), plain, contest.a(), contest.b()); }, [] {}});

  C = weft::spgemm_symbolic(Space(), handle, *A, *B);
  whole = weft::spgemm_symbolic(Space(), plain, contest.a(), contest.b());
  contest.time("reuse", "weft",
               {spoil_blocks, [&] { weft::spgemm_numeric(Space(), handle, *A, *B, C); }, check});
  contest.time(
      "reuse", "csr",
      {{}, [&] { weft::spgemm_numeric(Space(), plain, contest.a(), contest.b(), whole); }, [] {}});
});

}  // namespace
}  // namespace bench::ops
