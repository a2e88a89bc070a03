// Seeded random products and products at size thresholds, against the oracle. One handle serves a
// whole test, so each product also meets the workspace that the last one left.
#include <spgemm/fixture.hpp>
#include <support/environment.hpp>
#include <support/generators.hpp>
#include <support/oracle.hpp>

#include <algorithm>
#include <limits>

namespace weft::test {
namespace {

constexpr Index most_32 = std::numeric_limits<std::int32_t>::max();

class Properties : public SpgemmTest {};
WEFT_RUN_ON(Properties, all_subjects());

/// Each type gets seeds of its own.
std::uint64_t first_seed(const Subject& subject) {
  const auto& all = all_subjects();
  const auto same = [&](const Subject& other) { return other.name == subject.name; };
  return 1'000'000 * (std::find_if(all.begin(), all.end(), same) - all.begin());
}

TEST_P(Properties, RandomProductsAreExact) {
  const auto handle = make_handle();
  for (int round = 0; round < rounds(subject().representative ? 300 : 30); ++round) {
    ASSERT_TRUE(solves(*handle, random_problem(first_seed(subject()) + round)));
  }
}

TEST_P(Properties, RandomProductsOfFractionsAreWithinRounding) {
  const auto handle = make_handle();
  for (int round = 0; round < rounds(6); ++round) {
    const Problem problem = random_problem(first_seed(subject()) + 500'000 + round);
    Generator random(round);
    const HostMatrix a = random.with_fractions(problem.a);
    ASSERT_TRUE(approximates(*handle, a, random.with_fractions(problem.b))) << problem.name;
  }
}

TEST_P(Properties, APlanFollowsNewValuesInNewArrays) {
  const auto handle = make_handle();
  for (int round = 0; round < rounds(8); ++round) {
    const Problem problem = random_problem(first_seed(subject()) + 700'000 + round);
    const HostMatrix pattern = download(handle->symbolic(upload(problem.a), upload(problem.b)));
    Generator random(round);
    for (int refill = 0; refill < 2; ++refill) {
      const HostMatrix a = as_stored(random.with_new_values(problem.a));
      const HostMatrix b = as_stored(random.with_new_values(problem.b));
      const DeviceMatrix left = upload(a);
      const DeviceMatrix right = upload(b);
      const DeviceMatrix c = upload(pattern);
      handle->numeric(left, right, c);
      ASSERT_TRUE(matches(download(c), product(a, b))) << problem.name;
    }
  }
}

class Thresholds : public SpgemmTest {
 protected:
  /// A vendor's library may say that it cannot take columns past 32 bits.
  testing::AssertionResult multiplies_wide(Handle& handle, const HostMatrix& a,
                                           const HostMatrix& b) const {
    try {
      return multiplies(handle, a, b, product(a, b));
    } catch (const Error&) {
      if (subject().backend == Backend::native || b.num_cols <= most_32) throw;
      return throws(ErrorCode::backend_unavailable, {"bit"}, [] { throw; });
    }
  }
};
WEFT_RUN_ON(Thresholds, all_subjects());

/// Spans start a little way in, and must still end within 32 bits.
std::vector<Index> span_sizes() {
  return threshold_sizes(most_32 - 100);
}

std::vector<Problem> threshold_problems(Index longest) {
  std::vector<Problem> problems;
  problems.reserve(length_measures.size() + span_measures.size());
  for (const Measure measure : length_measures) {
    problems.push_back(threshold_problem(measure, threshold_sizes(longest)));
  }
  for (const Measure measure : span_measures) {
    problems.push_back(threshold_problem(measure, span_sizes()));
  }
  return problems;
}

TEST_P(Thresholds, RowsOfAllSizesInOneProduct) {
  static const std::vector<Problem> problems = threshold_problems(1 << 13);
  const auto handle = make_handle();
  for (const Problem& problem : problems) EXPECT_TRUE(solves(*handle, problem));
}

TEST_P(Thresholds, TheLastColumnOfTheOrdinalType) {
  const auto handle = make_handle();
  std::vector<Index> widths{most_32 - 1, most_32};
  if (subject().ordinal_size == 8) {
    widths.insert(widths.end(), {most_32 + 1, most_32 + 2, 2 * most_32 + 2, 2 * most_32 + 3,
                                 Index(1) << 45, std::numeric_limits<Index>::max()});
  }
  for (const Index num_cols : widths) {
    Generator random(num_cols);
    const HostMatrix a = as_stored(random.power_law(30, 200, 400));
    HostMatrix b = as_stored(random.widened(random.uniform(200, 3000, 1, 60), num_cols));
    for (Index i = 0; i < b.num_rows; i += 3) b.entries[b.row_map[i + 1] - 1] = num_cols - 1;
    EXPECT_TRUE(multiplies_wide(*handle, a, b)) << num_cols << " columns";
  }
}

TEST_P(Thresholds, ColumnsThatAgreeInTheirLowBits) {
  const auto handle = make_handle();
  std::vector<int> shifts{5, 10, 16, 20};
  if (subject().ordinal_size == 8) shifts.push_back(32);
  for (const int shift : shifts) {
    Generator random(shift);
    const HostMatrix a = as_stored(random.power_law(20, 100, 200));
    HostMatrix b = as_stored(random.uniform(100, 2000, 1, 80));
    for (Index& column : b.entries) column <<= shift;
    b.num_cols <<= shift;
    EXPECT_TRUE(multiplies_wide(*handle, a, b)) << "shifted by " << shift;
  }
}

/// A kernel may be chosen by a whole matrix's largest row, so each size also comes alone.
class LoneThresholds : public SpgemmTest {};
WEFT_RUN_ON(LoneThresholds, representative_subjects());

/// All of `sizes`, or an even selection when the rounds are cut.
std::vector<Index> selection(const std::vector<Index>& sizes) {
  const std::size_t count = std::min<std::size_t>(rounds(int(sizes.size())), sizes.size());
  std::vector<Index> chosen(count);
  for (std::size_t k = 0; k < count; ++k) chosen[k] = sizes[(k + 1) * sizes.size() / count - 1];
  return chosen;
}

TEST_P(LoneThresholds, RowLengthsAndProductCounts) {
  const auto handle = make_handle();
  for (const Measure measure : length_measures) {
    for (const Index size : selection(threshold_sizes(1 << 15))) {
      ASSERT_TRUE(solves(*handle, threshold_problem(measure, {size})));
    }
  }
}

TEST_P(LoneThresholds, ColumnSpans) {
  const auto handle = make_handle();
  for (const Measure measure : span_measures) {
    for (const Index size : selection(span_sizes())) {
      ASSERT_TRUE(solves(*handle, threshold_problem(measure, {size})));
    }
  }
}

TEST_P(LoneThresholds, NumbersOfRows) {
  const auto handle = make_handle();
  for (const Index size : selection(threshold_sizes(1 << 15))) {
    Generator random(size);
    const HostMatrix a = random.uniform(size, 50, 0, 3);
    ASSERT_TRUE(solves(*handle, {std::to_string(size) + " rows", a, random.uniform(50, 90, 0, 3)}));
  }
}

TEST_P(LoneThresholds, NumbersOfColumns) {
  const auto handle = make_handle();
  for (const Index size : selection(threshold_sizes(most_32 - 1))) {
    Generator random(size);
    const HostMatrix a = random.power_law(8, 40, 100);
    HostMatrix b = random.uniform(40, size, 1, 80);
    b.entries[b.row_map[1] - 1] = size - 1;
    ASSERT_TRUE(solves(*handle, {std::to_string(size) + " columns", a, b}));
  }
}

class HugeThresholds : public SpgemmTest {};
WEFT_RUN_ON(HugeThresholds, representative_subjects());

TEST_P(HugeThresholds, RowsOfAllSizesInOneProduct) {
  const auto handle = make_handle();
  for (const Measure measure : length_measures) {
    EXPECT_TRUE(solves(*handle, threshold_problem(measure, threshold_sizes(1 << 18))));
  }
}

}  // namespace
}  // namespace weft::test
