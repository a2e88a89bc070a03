// The oracle is the product with the diagonal blocks, which applying their inverses must undo.
#include "fixture.hpp"

#include <support/block_oracle.hpp>

namespace weft::test {
namespace {

HostMatrix elements_of(const HostBlocks& a) {
  HostMatrix result = zeros(0, a.blocks.num_cols * a.width);
  for (Index i = 0; i < a.blocks.num_rows * a.height; ++i) {
    Row row;
    for (Index k = a.blocks.row_map[i / a.height]; k < a.blocks.row_map[i / a.height + 1]; ++k) {
      for (Index j = 0; j < a.width; ++j) {
        row.push_back({a.blocks.entries[k] * a.width + j,
                       a.blocks.values[(k * a.height + i % a.height) * a.width + j]});
      }
    }
    result.append(row);
  }
  return result;
}

class BlockJacobi : public BatchedTest {
 protected:
  /// Unsorted, with repeats, and with a strong diagonal so that no block is singular.
  HostBlocks matrix(Index size, int height, int width) {
    const HostMatrix band = random.banded(size / height, size / width, size, 30);
    HostMatrix pattern = zeros(0, band.num_cols);
    for (Index i = 0; i < band.num_rows; ++i) {
      Row row = band.row(i);
      for (Index e = i * height; e < (i + 1) * height; ++e) row.push_back({e / width, 0});
      pattern.append(row);
    }
    HostBlocks a = random_blocks(pattern, height, width, random);
    for (Index e = 0; e < size; ++e) {
      const Index k = pattern.row_map[e / height + 1] - height + e % height;
      a.blocks.values[(k * height + e % height) * width + e % width] += 1024;
    }
    a.blocks = as_stored(a.blocks);
    return a;
  }

  void expect_inverts(const HostMatrix& a, int size, Order order, Index columns) {
    const Dense z = fractions(a.num_rows, columns), old = fractions(a.num_rows, columns);
    Dense x(a.num_rows, columns);
    for (Index i = 0; i < a.num_rows; ++i) {
      for (const Entry& entry : a.row(i)) {
        if (entry.column / size != i / size) continue;
        for (Index c = 0; c < columns; ++c) x(i, c) += entry.value * z(entry.column, c);
      }
    }
    for (const double beta : {0.0, -0.5}) {
      const Strided y = beta == 0 ? blank(z.extents, order) : upload(old, order);
      calls->apply(*instance, 2, upload(x, order), beta, y);
      const Dense result = download(y);
      for (std::size_t e = 0; e < z.values.size(); ++e) {
        ASSERT_LE(std::abs(result.values[e] - 2.0 * z.values[e] - beta * old.values[e]),
                  256 * subject().epsilon)
            << "element " << e << " with blocks of " << size;
      }
    }
  }
};

TEST_P(BlockJacobi, InvertsTheDiagonalBlocksOfCsr) {
  const HostMatrix a = matrix(37, 1, 1).blocks;
  for (const int size : {1, 3, 8, 32}) {
    if (size > 8 && subject().simulated) continue;
    EXPECT_EQ(calls->setup(*instance, upload(a), 0, 0, size), 0);
    expect_inverts(a, size, Order::left, 1);
    for (const Order order : both_orders) expect_inverts(a, size, order, 3);
  }
}

TEST_P(BlockJacobi, InvertsThoseOfBsrWhateverItsOwnBlocks) {
  for (const auto& [height, width, size] : {std::array{3, 3, 3}, {3, 3, 6}, {2, 3, 5}}) {
    const HostBlocks a = matrix(24, height, width);
    EXPECT_EQ(calls->setup(*instance, upload(a.blocks), height, width, size), 0);
    expect_inverts(elements_of(a), size, Order::left, 2);
  }
}

TEST_P(BlockJacobi, SingularAndMissingBlocksGetPseudoInverses) {
  // A block of rank 1, one that is not stored, one with a zero diagonal, and a short one.
  const HostMatrix a = from_rows(
      7, {{{0, 1}, {1, 1}}, {{1, 1}, {0, 1}}, {{6, 9}}, {}, {{5, 2}}, {{4, 4}}, {{6, 8}, {0, 3}}});
  EXPECT_EQ(calls->setup(*instance, upload(a), 0, 0, 2), 2);
  const Dense inverses = download(calls->inverses());
  const double expected[] = {0.25, 0.25, 0.25, 0.25, 0, 0, 0, 0, 0, 0.25, 0.5, 0, 0.125, 0, 0, 0};
  ASSERT_EQ(inverses.values.size(), std::size(expected));
  for (std::size_t e = 0; e < std::size(expected); ++e) {
    EXPECT_LE(std::abs(inverses.values[e] - expected[e]), 2 * subject().epsilon) << e;
  }
  EXPECT_EQ(calls->setup(*instance, upload(zeros(5, 5)), 0, 0, 2), 3);
  EXPECT_EQ(calls->setup(*instance, DeviceMatrix(), 0, 0, 2), 0);
  expect_inverts(zeros(0, 0), 2, Order::left, 1);
}

TEST_P(BlockJacobi, BadInputIsAnErrorAndLeavesNoInverses) {
  const Strided x = upload(Dense(4, 1), Order::left), y = blank(x.extents, Order::left);
  const auto refuses = [&](ErrorCode code, const std::string& words, const HostMatrix& a,
                           int size) {
    calls->setup(*instance, upload(identity(4)), 0, 0, 2);
    EXPECT_TRUE(throws(code, {words}, [&] { calls->setup(*instance, upload(a), 0, 0, size); }));
    EXPECT_TRUE(throws(ErrorCode::invalid_argument, {"call block_jacobi_setup first"},
                       [&] { calls->apply(*instance, 1, x, 0, y); }));
  };
  refuses(ErrorCode::invalid_argument, "A is 4 x 3", ones(4, 3), 2);
  refuses(ErrorCode::invalid_argument, "block size is 0", identity(4), 0);
  refuses(ErrorCode::invalid_argument, "at most 32", identity(4), 33);
  HostMatrix a = identity(4);
  a.values[3] = NAN;
  refuses(ErrorCode::invalid_argument, "block 1 holds a NaN", a, 2);
  a.entries[2] = 4;
  refuses(ErrorCode::malformed_matrix, "entry 2 has column 4", a, 2);
  a.row_map[2] = 1000;
  refuses(ErrorCode::malformed_matrix, "row_map falls", a, 2);

  calls->setup(*instance, upload(identity(5)), 0, 0, 2);
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, {"x is 4 x 1; it must be 5 x 1"},
                     [&] { calls->apply(*instance, 1, x, 0, y); }));
  calls->setup(*instance, upload(identity(4)), 0, 0, 2);
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, {"y overlaps x"},
                     [&] { calls->apply(*instance, 1, x, 0, x); }));
}

TEST_P(BlockJacobi, NewValuesAndApplyingAllocateNothing) {
  instance = subject().make_instance(false);
  const HostMatrix a = matrix(20, 1, 1).blocks;
  const DeviceMatrix stored = upload(scaled(a, 2));
  expect_clean_repeat([&] { calls->setup(*instance, stored, 0, 0, 4); });
  overwrite(stored, a);
  calls->setup(*instance, stored, 0, 0, 4);
  expect_inverts(a, 4, Order::left, 1);
  const Strided x = upload(Dense(20, 1), Order::left), y = blank(x.extents, Order::left);
  expect_clean_repeat([&] { calls->apply(*instance, 1, x, 0, y); });
}

WEFT_RUN_ON(BlockJacobi, batched_subjects());

}  // namespace
}  // namespace weft::test
