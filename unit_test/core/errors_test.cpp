// Messages, and the checks on sizes that every operation shares.
#include <support/compare.hpp>
#include <weft/core/matrix_traits.hpp>
#include <weft/core/result.hpp>

namespace weft::test {
namespace {

using namespace detail;

TEST(Messages, CountsAreGroupedInThrees) {
  EXPECT_EQ(with_commas(0), "0");
  EXPECT_EQ(with_commas(999), "999");
  EXPECT_EQ(with_commas(-999), "-999");
  EXPECT_EQ(with_commas(1000), "1,000");
  EXPECT_EQ(with_commas(-100'000), "-100,000");
  EXPECT_EQ(with_commas(std::numeric_limits<Index>::min()), "-9,223,372,036,854,775,808");
}

TEST(Messages, AnyExceptionBecomesAnErrorThatNamesTheOperation) {
  const auto passing_on = [](auto exception) {
    return [exception] {
      try {
        throw exception;
      } catch (...) {
        rethrow_from("weft::op");
      }
    };
  };
  EXPECT_TRUE(throws(ErrorCode::pattern_changed, {"weft::op: cause"},
                     passing_on(Error(ErrorCode::pattern_changed, "cause"))));
  EXPECT_TRUE(throws(ErrorCode::out_of_memory, {"weft::op: "}, passing_on(std::bad_alloc())));
  EXPECT_TRUE(throws(ErrorCode::backend_failure, {"weft::op: cause"},
                     passing_on(std::runtime_error("cause"))));
}

TEST(Extents, SizesPastTheIndexTypesAreRefused) {
  const auto checking = [](Index rows, Index cols, Index nnz) {
    return [=] { check_extents({rows, cols, rows + 1, nnz, nnz, 1000, 100}, "weft::op", "A"); };
  };
  EXPECT_NO_THROW(checking(100, 100, 1000)());
  EXPECT_TRUE(throws(ErrorCode::index_overflow, {"101 x 5", "ordinal"}, checking(101, 5, 0)));
  EXPECT_TRUE(throws(ErrorCode::index_overflow, {"5 x 101", "ordinal"}, checking(5, 101, 0)));
  EXPECT_TRUE(throws(ErrorCode::index_overflow, {"1,001", "offset"}, checking(5, 5, 1001)));
}

TEST(Extents, OnlyAMatrixWithNoEntriesMayLackOffsets) {
  EXPECT_NO_THROW(check_extents({3, 3, 0, 0, 0, 100, 100}, "weft::op", "A"));
  EXPECT_TRUE(throws(ErrorCode::malformed_matrix, {"row_map of length 0"}, [] {
    check_extents({3, 3, 0, 1, 1, 100, 100}, "weft::op", "A");
  }));
}

struct FullStorage final : ResultStorage {
  void* allocate(Array /*array*/, std::int64_t /*length*/) override {
    ++requests;
    throw std::bad_alloc();
  }
  int requests = 0;
};

TEST(Result, ACountPastTheOffsetTypeIsRefusedWithoutAllocating) {
  FullStorage storage;
  Result<std::int32_t, std::int32_t> result(storage, 5, 5);
  EXPECT_NO_THROW(result.check_fits(2'147'483'647));
  EXPECT_TRUE(throws(ErrorCode::index_overflow, {"2,147,483,648"},
                     [&] { result.allocate_entries(2'147'483'648); }));
  EXPECT_EQ(storage.requests, 0);
}

TEST(Result, AFailedAllocationGivesTheCount) {
  FullStorage storage;
  Result<std::int64_t, std::int32_t> result(storage, 5, 5);
  EXPECT_TRUE(throws(ErrorCode::out_of_memory, {"5,000,000,000 entries"},
                     [&] { result.allocate_entries(5'000'000'000); }));
}

}  // namespace
}  // namespace weft::test
