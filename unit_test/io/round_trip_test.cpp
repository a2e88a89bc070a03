// What is written reads back the same.
#include <io/codec.hpp>
#include <support/environment.hpp>
#include <support/generators.hpp>

#include <zlib.h>

#include <bit>
#include <map>

namespace weft::test {
namespace {

class RoundTrip : public CodecTest {
 protected:
  HostMatrix through_file(const HostMatrix& a, const std::string& name = "a.mtx") const {
    codec().write(scratch().path(name), a);
    return codec().read(scratch().path(name));
  }
  static HostMatrix in_type(const HostMatrix& a) { return codec().complex ? a : real_part(a); }
};
WEFT_RUN_ON_CODECS(RoundTrip);

/// Repeats add in their stored order.
HostMatrix merged(const HostMatrix& a, bool single) {
  std::vector<Row> rows(a.num_rows);
  for (Index i = 0; i < a.num_rows; ++i) {
    std::map<Index, Value> sums;
    for (const Entry& entry : a.row(i)) {
      Value& sum = sums[entry.column];
      sum = single ? Value(std::complex<float>(sum) + std::complex<float>(entry.value))
                   : sum + entry.value;
    }
    for (const auto& [column, sum] : sums) rows[i].push_back({column, sum});
  }
  return from_rows(a.num_cols, rows);
}

template <class Real, class Bits>
std::vector<double> hard_numbers() {
  using Limits = std::numeric_limits<Real>;
  std::vector<double> numbers;
  for (const Real number : {Real(0), Real(0.1), Limits::min(), Limits::denorm_min(), Limits::max(),
                            Limits::infinity(), Limits::quiet_NaN()}) {
    numbers.insert(numbers.end(), {number, -number});
  }
  std::mt19937_64 bits(3);
  while (numbers.size() < 20'000) {
    const auto number = std::bit_cast<Real>(Bits(bits()));
    if (!std::isnan(number)) numbers.push_back(number);
  }
  return numbers;
}

TEST_P(RoundTrip, KeepsEveryBitOfAValue) {
  const std::vector<double> numbers =
      codec().single ? hard_numbers<float, std::uint32_t>() : hard_numbers<double, std::uint64_t>();
  HostMatrix a = identity(Index(numbers.size()));
  for (std::size_t k = 0; k < numbers.size(); ++k) {
    a.values[k] = {numbers[k], codec().complex ? numbers[numbers.size() - 1 - k] : 0};
  }
  const HostMatrix b = through_file(a);
  ASSERT_TRUE(same_pattern(b, a));
  const auto bits = [](Value value) {
    return std::pair(std::bit_cast<Index>(value.real()), std::bit_cast<Index>(value.imag()));
  };
  for (Index k = 0; k < a.nnz(); ++k)
    ASSERT_EQ(bits(b.values[k]), bits(a.values[k])) << a.values[k];
}

TEST_P(RoundTrip, SortsAndSumsRandomMatricesOfAnySize) {
  for (int seed = 0; seed < rounds(12); ++seed) {
    SCOPED_TRACE(seed);
    Generator random(seed);
    const Index rows = seed < 2 ? 5'000 : random.any_scale(3'000);
    HostMatrix a = seed % 3 == 2 ? random.power_law(rows, random.any_scale(50'000), 500)
                                 : random.uniform(rows, 900, 0, 20);
    if (seed % 2 == 1) a = random.shuffled(random.with_repeats(a, 20), 50);
    a = in_type(random.with_fractions(a));
    const HostMatrix expected = merged(a, codec().single);
    EXPECT_TRUE(matches(through_file(a), expected));
    EXPECT_TRUE(
        matches(codec().read(scratch().path("a.mtx"), {.transpose = true}), transposed(expected)));
  }
}

TEST_P(RoundTrip, CompressesByNameAndInflatesByContent) {
  const HostMatrix a = in_type(Generator(4).uniform(4'000, 4'000, 10, 10));
  EXPECT_TRUE(matches(through_file(a, "a.mtx.gz"), a));
  EXPECT_TRUE(matches(read_text(contents(scratch().path("a.mtx.gz"))), a));

  codec().write(scratch().path("plain.mtx"), a);
  const std::string plain = contents(scratch().path("plain.mtx"));
  std::string inflated(plain.size() + 1, ' ');
  gzFile file = gzopen(scratch().path("a.mtx.gz").c_str(), "rb");
  inflated.resize(gzread(file, inflated.data(), unsigned(inflated.size())));
  EXPECT_EQ(gzdirect(file), 0);
  EXPECT_EQ(gzclose(file), Z_OK);
  EXPECT_TRUE(inflated == plain);
}

TEST_P(RoundTrip, WritesShortNumbersAndKeepsACommentAComment) {
  const std::string path = scratch().path("a.mtx");
  codec().write(path, from_dense({{0, 0}, {0, 0.1}}), {.comment = "one\r\n9 9 9\rthree\n"});
  EXPECT_EQ(contents(path),
            banner(codec().complex ? "coordinate complex general" : "coordinate real general") +
                "% one\n% 9 9 9\n% three\n2 2 1\n2 2 0.1" + (codec().complex ? " 0\n" : "\n"));
  EXPECT_EQ(through_file(zeros(4, 0)), zeros(4, 0));
}

TEST_P(RoundTrip, ReportsRisingProgressAndStopsIfTheCallbackThrows) {
  const std::string path = scratch().path("a.mtx");
  const HostMatrix a = identity(60'000);
  std::vector<double> shares;
  const auto record = [&](double share) { shares.push_back(share); };
  const auto rose_to_one = [&] {
    return shares.size() > 1 && std::is_sorted(shares.begin(), shares.end()) && shares.back() == 1;
  };
  codec().write(path, a, {.progress = record});
  EXPECT_TRUE(rose_to_one());
  shares.clear();
  codec().read(path, {.progress = record});
  EXPECT_TRUE(rose_to_one());

  const auto stop = [](double) { throw Error(ErrorCode::io_failure, "stopped"); };
  EXPECT_TRUE(throws(ErrorCode::io_failure, {"stopped"},
                     [&] { codec().write(path, identity(70'000), {.progress = stop}); }));
  EXPECT_TRUE(
      throws(ErrorCode::io_failure, {"stopped"}, [&] { codec().read(path, {.progress = stop}); }));
  EXPECT_TRUE(matches(codec().read(path), a));
}

}  // namespace
}  // namespace weft::test
