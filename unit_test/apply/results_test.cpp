// Every call against the oracle.
#include <apply/fixture.hpp>

namespace weft::test {
namespace {

constexpr std::array every_read{Read::plain, Read::conjugated, Read::transposed,
                                Read::conjugate_transposed};

class Applying : public ApplyTest {};
WEFT_RUN_ON(Applying, apply_subjects());

const std::vector<HostMatrix>& matrices() {
  static const std::vector<HostMatrix> all = every_kind_of_row();
  return all;
}

TEST_P(Applying, SpmvMatchesTheOracle) {
  for (const bool checked : {true, false}) {
    use({.check_pattern = checked});
    for (const HostMatrix& a : matrices()) {
      const DeviceMatrix stored = upload(a);
      for (const Read read : every_read) {
        EXPECT_TRUE(multiplies({stored, read, {}}, a, {.beta = 0}));
        const Layout layout = every_layout.at(1 + int(read));
        EXPECT_TRUE(multiplies({stored, read, {}}, a, {.x = layout, .y = layout}));
      }
      EXPECT_TRUE(download(stored) == as_stored(a));
    }
  }
  EXPECT_EQ(applier->backend(), subject().backend);
}

TEST_P(Applying, SpmvFollowsStencilsAndFoundBlocks) {
  use({.check_pattern = false});
  for (const HostMatrix& a : {random.banded(61, 61, 3), random.blocks(20, 2, 5, 14)}) {
    const DeviceMatrix stored = upload(a);
    for (const Read read : every_read) {
      for (const Value beta : {0, 2})
        EXPECT_TRUE(multiplies({stored, read, {}}, a, {.beta = beta}));
    }
  }
}

TEST_P(Applying, SpmmMatchesTheOracleInEveryLayout) {
  int turn = 0;
  for (const HostMatrix& a : matrices()) {
    use({.check_pattern = turn % 2 == 0});
    const DeviceMatrix stored = upload(a);
    for (const Index columns : {1, 2, 4, 7, 16, 37, 70}) {
      if (columns * a.num_cols > 450'000) continue;
      ++turn;
      EXPECT_TRUE(
          multiplies({stored, every_read.at(turn % 4), {}}, a,
                     {turn % 3 == 0 ? Product::dense_on_left : Product::spmm, columns,
                      every_layout.at(turn % 5), every_layout.at(turn / 2 % 5), 2, turn / 3 % 2}));
    }
  }
  const HostMatrix a = from_dense({{1, 0, 2}, {0, 3, 0}});
  const DeviceMatrix stored = upload(a);
  for (const Layout x : every_layout) {
    for (const Layout y : every_layout) {
      const DeviceDense result = upload(filled(2, 2, NAN), y);
      const DeviceDense given = upload(HostDense{3, 2, {1, 2, 3, 4, 5, 6}}, x);
      applier->multiply(Product::spmm, 1, {stored, {}, {}}, given, 0, result);
      EXPECT_TRUE(holds(result, {2, 2, {11, 14, 9, 12}}));
    }
  }
}

TEST_P(Applying, BlocksOfAnyShapeMatchTheOracle) {
  int turn = 0;
  for (const auto& block : {std::pair(3, 3), std::pair(2, 5), std::pair(1, 1), std::pair(7, 1),
                            std::pair(4, 8), std::pair(5, 9)}) {
    HostMatrix blocks = random.shuffled(random.with_repeats(random.power_law(60, 700, 20), 10));
    blocks.append(random.row(700, 0, 700));
    blocks.values =
        random_dense(random, blocks.nnz(), Index(block.first) * block.second, true).values;
    const HostMatrix elements = unblocked(blocks, block.first, block.second);
    const DeviceMatrix stored = upload(blocks);
    if (subject().backend != Backend::native) {
      EXPECT_TRUE(throws(ErrorCode::backend_unavailable, {"block"}, [&] {
        static_cast<void>(multiplies({stored, {}, block}, elements, {}));
      }));
      return;
    }
    for (const Read read : every_read) {
      EXPECT_TRUE(multiplies({stored, read, block}, elements, {}));
      const Layout layout = every_layout.at(++turn % 5);
      EXPECT_TRUE(multiplies(
          {stored, read, block}, elements,
          {turn % 3 == 0 ? Product::dense_on_left : Product::spmm, 2 + turn, layout, layout}));
    }
  }
}

TEST_P(Applying, RowMajorColumnsGoInPanelsOfEveryWidth) {
  if (subject().backend != Backend::native) GTEST_SKIP() << "The panels are Weft's own";
  constexpr Index columns = 128 + 32 + 16 + 4 + 1;
  HostMatrix a = random.uniform(30, 50, 0, 45);
  for (const auto& block : {std::pair(1, 1), std::pair(4, 2)}) {
    a.values = random_dense(random, a.nnz(), Index(block.first) * block.second, true).values;
    const DeviceMatrix stored = upload(a);
    for (const Read read : {Read::conjugated, Read::transposed}) {
      EXPECT_TRUE(multiplies({stored, read, block}, unblocked(a, block.first, block.second),
                             {Product::spmm, columns, Layout::padded_right, Layout::right, 2,
                              read == Read::transposed ? 0 : 3}));
    }
  }
}

TEST_P(Applying, SddmmMatchesTheOracle) {
  int turn = 0;
  for (const HostMatrix& c : matrices()) {
    use({.check_pattern = turn % 2 == 0});
    const DeviceMatrix stored = upload(c);
    for (const Index inner : {0, 1, 5, 16, 35}) {
      if (inner * c.num_cols > 150'000) continue;
      ++turn;
      EXPECT_TRUE(samples(stored, c, inner, every_layout.at(turn / 3 % 5),
                          every_layout.at(turn % 4), turn % 3));
    }
  }
}

TEST_P(Applying, AutomaticSamplesLongEvenRowsThroughTheVendor) {
  const bool measured =
      !subject().complex && subject().scalar_size == 8 && subject().offset_size == 4;
  if (!measured || subject().backend != Backend::cusparse) GTEST_SKIP() << "It has no choice";
  applier = subject().make_applier(*instance, Options{.check_pattern = false});
  const HostMatrix long_rows = random.banded(60'000, 60'000, 40);
  for (const HostMatrix* c : {&long_rows, &matrices()[0]}) {
    EXPECT_TRUE(samples(upload(*c), *c, 16, Layout::right, Layout::left, 1));
    EXPECT_EQ(applier->sampling_backend(), c == &long_rows ? Backend::cusparse : Backend::native);
  }
}

TEST_P(Applying, LargeMatricesMatchTheOracle) {
  if (!subject().on_device || subject().backend != Backend::native) GTEST_SKIP() << "Small ones do";
  // They fill a GPU, have a band that is too wide for its cache, and repay a row-major copy of X.
  static const HostMatrix star = Generator(1).stencil(96, 96, 14, false);
  static const HostMatrix box = Generator(2).stencil(24, 24, 24, true);
  use({.check_pattern = false});
  for (const HostMatrix* a : {&star, &box}) {
    const DeviceMatrix stored = upload(*a);
    for (const Read read : {Read::plain, Read::conjugate_transposed})
      EXPECT_TRUE(multiplies({stored, read, {}}, *a, {}));
    EXPECT_TRUE(multiplies({stored, {}, {}}, *a, {Product::spmm, 13, Layout::left, Layout::left}));
    if (!subject().representative) continue;
    EXPECT_TRUE(multiplies({stored, {}, {}}, *a, {Product::spmm, 64}));
  }
}

TEST_P(Applying, TheFormsWithoutAHandleAgree) {
  applier = subject().make_applier(*instance, std::nullopt);
  const HostMatrix& a = matrices()[2];
  const DeviceMatrix stored = upload(a);
  for (const Read read : every_read) {
    for (const Product product : {Product::spmv, Product::spmm, Product::dense_on_left}) {
      EXPECT_TRUE(multiplies({stored, read, {}}, a, {product, product == Product::spmv ? 1 : 3}));
    }
  }
  EXPECT_TRUE(samples(stored, a, 9, Layout::right, Layout::left, 1));
}

TEST_P(Applying, ArraysMayStartAnywhere) {
  const HostMatrix& a = matrices()[0];
  HostMatrix longer = a;
  longer.row_map.insert(longer.row_map.begin(), 0);
  longer.entries.insert(longer.entries.begin(), 0);
  longer.values.insert(longer.values.begin(), 0);
  DeviceMatrix shifted = upload(longer);
  for (const auto& [array, size] : {std::pair(&shifted.row_map, subject().offset_size),
                                    std::pair(&shifted.entries, subject().ordinal_size),
                                    std::pair(&shifted.values, subject().scalar_size)}) {
    array->data = static_cast<std::byte*>(array->data) + size;
    --array->length;
  }
  for (const Read read : every_read) {
    EXPECT_TRUE(multiplies({shifted, read, {}}, a, {}));
    EXPECT_TRUE(multiplies({shifted, read, {}}, a, {Product::spmm, 5}));
  }
  EXPECT_TRUE(samples(shifted, a, 4, Layout::right, Layout::left, 1));
}

}  // namespace
}  // namespace weft::test
