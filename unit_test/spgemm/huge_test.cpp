// Counts that do not fit in 32 bits.
#include <spgemm/fixture.hpp>
#include <support/generators.hpp>
#include <support/oracle.hpp>
#include <support/recorder.hpp>

#include <algorithm>

namespace weft::test {
namespace {

/// The first whose square passes 2^31.
constexpr Index past_root = 46'341;
constexpr std::size_t megabyte = 1 << 20;

class HugeCounts : public SpgemmTest {};
WEFT_RUN_ON(HugeCounts, representative_subjects());

TEST_P(HugeCounts, ProductsPastTwoToThe31And32) {
  for (const Index n : {1100, 1291, 1626}) {
    const DeviceMatrix a = upload(ones(n, n));
    const HostMatrix expected = scaled(ones(n, n), double(n));
    EXPECT_TRUE(matches(download(make_handle()->multiply(a, a)), expected)) << n;
    const auto handle = make_handle({.memory_budget = 256 * megabyte});
    EXPECT_TRUE(multiplies(*handle, a, a, expected)) << n << ", on a budget";
    EXPECT_LE(handle->peak_memory_bytes(), 256 * megabyte);
  }
}

TEST_P(HugeCounts, AResultPastItsOffsetTypeIsRefusedBeforeItIsAllocated) {
  if (subject().offset_size != 4) GTEST_SKIP() << "It fits";
  const DeviceMatrix a = upload(ones(past_root, 1));
  const DeviceMatrix b = upload(ones(1, past_root));
  const auto handle = make_handle();
  const Recorder recorder;
  const std::vector<std::string> words{"2,147,488,281", "64-bit offsets"};
  EXPECT_TRUE(throws(ErrorCode::index_overflow, words, [&] { handle->multiply(a, b); }));
  EXPECT_TRUE(throws(ErrorCode::index_overflow, words, [&] { handle->symbolic(a, b); }));
  for (const auto& allocation : recorder.allocations) {
    EXPECT_TRUE(allocation.label != "weft::entries" && allocation.label != "weft::values");
  }
  EXPECT_TRUE(works(*handle));
}

/// Only a device says how much memory it has, and refuses to promise more.
std::vector<Subject> wide_device_subjects() {
  std::vector<Subject> subjects = weft_subjects();
  std::erase_if(subjects, [](const Subject& subject) {
    return !subject.on_device || subject.offset_size != 8 || subject.complex ||
           subject.scalar_size != sizeof(double);
  });
  return subjects;
}

class HugeResults : public SpgemmTest {};
WEFT_RUN_ON(HugeResults, wide_device_subjects());
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(HugeResults);

TEST_P(HugeResults, MoreThanTwoToThe31Entries) {
  const Index n = past_root + 100;
  const std::size_t needed = n * n * (subject().ordinal_size + subject().scalar_size);
  if (instance->free_bytes() < needed + needed / 4) GTEST_SKIP() << "Too little memory";
  Generator random(1);
  const HostMatrix left = as_stored(random.with_new_values(ones(n, 1)));
  const HostMatrix right = as_stored(random.with_new_values(ones(1, n)));
  const auto expect_right = [&](const DeviceMatrix& c) {
    ASSERT_EQ(c.entries.length, n * n);
    for (const Index first : {Index(0), n / 2, (Index(1) << 31) / n - 1, n - 3}) {
      EXPECT_TRUE(
          matches(download(c, first, first + 3), product(row_range(left, first, first + 3), right)))
          << "from row " << first;
    }
  };
  const DeviceMatrix a = upload(left);
  const DeviceMatrix b = upload(right);
  const auto handle = make_handle();
  expect_right(handle->multiply(a, b));
  const DeviceMatrix c = handle->symbolic(a, b);
  handle->numeric(a, b, c);
  expect_right(c);
}

TEST_P(HugeResults, AResultPastTheMemoryIsRefusedWithItsCount) {
  const Index n = 20'000 * (Index(std::sqrt(double(instance->free_bytes()) / 8)) / 20'000 + 1);
  const DeviceMatrix a = upload(ones(n, 1));
  const DeviceMatrix b = upload(ones(1, n));
  const auto handle = make_handle();
  EXPECT_TRUE(
      throws(ErrorCode::out_of_memory, {"00,000,000 entries"}, [&] { handle->multiply(a, b); }));
  EXPECT_TRUE(works(*handle));
}

}  // namespace
}  // namespace weft::test
