// The kernels that the host would not choose: the GPU's on simulated warps, and the portable ones.
#include <support/simulated.hpp>

#include <spadd/problems.hpp>
#include <support/compare.hpp>
#include <support/environment.hpp>
#include <weft/spadd/launch.hpp>

#include <optional>

namespace weft::test {
namespace {

using namespace detail::sums;

struct Operand {
  explicit Operand(const HostMatrix& m)
      : row_map(m.row_map.begin(), m.row_map.end()),
        entries(m.entries.begin(), m.entries.end()),
        values(values_as<double>(m.values)),
        pattern{row_map.data(), entries.data(), int(m.num_rows), int(m.num_cols), int(m.nnz())} {}

  std::vector<int> row_map, entries;
  std::vector<double> values;
  detail::RawPattern<int, int> pattern;
};

bool is_sound(const HostMatrix& m) {
  const auto in_range = [&](Index column) { return column >= 0 && column < m.num_cols; };
  return is_sorted_csr(m) && std::ranges::all_of(m.entries, in_range);
}

enum class Kernels { simulated, portable };

class SumKernels : public testing::TestWithParam<Kernels> {
 protected:
  static bool simulated() { return GetParam() == Kernels::simulated; }
  static int steps() { return simulated() ? tile_steps<Simulated> : host_tile_steps; }

  /// 2a - 3b of the real parts, or nothing if the kernels report trouble. Arrays start as junk.
  static std::optional<HostMatrix> add(const HostMatrix& left, const HostMatrix& right) {
    constexpr auto isa = detail::host::Isa::portable;
    constexpr int junk = 0x5A5A;
    const Operand a(left);
    const Operand b(right);
    const Operands<int, int> operands{a.pattern, b.pattern};
    const Index count = detail::divide_up(left.nnz() + right.nnz() + left.num_rows, steps());
    std::vector<TileStart> starts(count + 1);
    std::vector<Index> firsts(count + 2, junk);
    const int words_each = steps() / 32 + 1;
    std::vector<Word> words(count * words_each, {junk, junk});
    std::vector<int> row_map(left.num_rows + 1, junk);
    const Tiles tiles{count, words_each, starts.data(), firsts.data(), words.data()};

    for (Index t = 0; t <= count; ++t) FindTiles<int, int>{operands, tiles, steps()}(t);
    if (simulated()) match_tiles(Simulated(), operands, tiles, row_map.data());
    for (Index t = 0; !simulated() && t < count; ++t) {
      if (!match_on_host(isa, operands, tiles, t, row_map.data())) return std::nullopt;
    }
    if (tiles.trouble() != 0) return std::nullopt;
    Index nnz = 0;
    for (Index t = 0; t <= count; ++t) nnz += std::exchange(firsts[t], nnz);

    std::vector<int> entries(firsts[count], junk);
    std::vector<double> values(firsts[count], junk);
    const Columns<int> columns{a.entries.data(), b.entries.data()};
    const Terms<double> terms{2, a.values.data(), -3, b.values.data()};
    if (simulated()) {
      expand_tiles(Simulated(), "columns", tiles, columns, entries.data(), row_map.data());
      expand_tiles(Simulated(), "values", tiles, terms, values.data());
    }
    for (Index t = 0; !simulated() && t < count; ++t) {
      expand_on_host(isa, tiles, t, columns, entries.data());
      expand_on_host(isa, tiles, t, terms, values.data());
      finish_offsets(tiles, t, row_map.data(), 0, 1);
    }
    return HostMatrix{left.num_rows,
                      left.num_cols,
                      {row_map.begin(), row_map.end()},
                      {entries.begin(), entries.end()},
                      values_from(values.data(), firsts[count])};
  }

  /// The sum of valid, sorted operands, and trouble for all others.
  static testing::AssertionResult behaves(const HostMatrix& a, const HostMatrix& b) {
    const auto c = add(a, b);
    if (c.has_value() != (is_sound(a) && is_sound(b))) {
      return testing::AssertionFailure() << (c ? "missed trouble" : "false trouble");
    }
    return c ? matches(*c, real_part(sum(2, a, -3, b))) : testing::AssertionSuccess();
  }
};
INSTANTIATE_TEST_SUITE_P(, SumKernels, testing::Values(Kernels::simulated, Kernels::portable));

TEST_P(SumKernels, RowsAndMatchesMayStraddleTiles) {
  for (const Addends& problem : straddling_addends(steps())) {
    EXPECT_TRUE(behaves(problem.a, problem.b)) << problem.name;
    EXPECT_TRUE(behaves(problem.b, problem.a)) << problem.name << ", swapped";
  }
}

TEST_P(SumKernels, RandomOperandsAreAddedOrFoundWanting) {
  Generator g(6);
  for (int round = 0; round < rounds(300); ++round) {
    const auto [name, a, b] = random_addends(g, 5'000);
    ASSERT_TRUE(behaves(a, b)) << round;
    ASSERT_TRUE(behaves(disturbed(g, a), b)) << round;
    if (b.nnz() == 0) continue;
    ASSERT_TRUE(behaves(a, damaged(g, b))) << round;
    ASSERT_TRUE(behaves(damaged(g, b), a)) << round;
  }
}

TEST_P(SumKernels, ARepeatIsNoticedAtTheEdgesOfLanesAndTiles) {
  const HostMatrix row = ones(1, steps() + 9);
  for (const HostMatrix& other : {zeros(1, row.num_cols), row}) {
    for (const Index edge : {steps_per_lane / 2, steps_per_lane, steps() / 2, steps()}) {
      for (Index k = edge - 2; k <= edge + 2; ++k) {
        HostMatrix repeating = row;
        repeating.entries[k] = k - 1;
        EXPECT_TRUE(behaves(repeating, other)) << k;
        EXPECT_TRUE(behaves(other, repeating)) << k;
      }
    }
  }
}

}  // namespace
}  // namespace weft::test
