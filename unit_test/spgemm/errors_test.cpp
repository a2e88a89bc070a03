// Input that must be refused with its cause, after which the handle works again.
#include <spgemm/fixture.hpp>
#include <support/generators.hpp>
#include <weft/config.hpp>

#include <limits>

namespace weft::test {
namespace {

class Errors : public SpgemmTest {
 protected:
  void expect_refused(const HostMatrix& left, const HostMatrix& right, ErrorCode code,
                      std::vector<std::string> words) const {
    const DeviceMatrix a = upload(left);
    const DeviceMatrix b = upload(right);
    words.emplace_back("weft::spgemm: ");
    EXPECT_TRUE(throws(code, words, [&] { handle->multiply(a, b); }));
    words.back() = "weft::spgemm_symbolic: ";
    EXPECT_TRUE(throws(code, words, [&] { handle->symbolic(a, b); }));
    EXPECT_TRUE(works(*handle));
  }

  /// `bad` is refused on either side, whether the other operand uses all of it, some or none.
  void expect_malformed(const HostMatrix& bad, const std::string& cause) const {
    SCOPED_TRACE(cause);
    const auto corner = [](Index size) {
      HostMatrix m = zeros(0, size);
      while (m.num_rows < size) m.append(m.num_rows == 0 ? Row{{0, 1}} : Row{});
      return m;
    };
    const Index m = bad.num_rows;
    const Index n = bad.num_cols;
    for (const HostMatrix& b : {identity(n), corner(n), zeros(n, n)}) {
      expect_refused(bad, b, ErrorCode::malformed_matrix, {": A ", cause});
    }
    for (const HostMatrix& a : {identity(m), corner(m), zeros(m, m)}) {
      expect_refused(a, bad, ErrorCode::malformed_matrix, {": B ", cause});
    }
  }

  static Index largest(std::size_t size) {
    return size == 4 ? std::numeric_limits<std::int32_t>::max() : std::numeric_limits<Index>::max();
  }

  /// 100 rows of 10 entries each.
  static HostMatrix valid() { return Generator(1).uniform(100, 80, 10, 10); }

  std::unique_ptr<Handle> handle = make_handle();
};
WEFT_RUN_ON(Errors, all_subjects());

TEST_P(Errors, ShapesThatDoNotAgree) {
  expect_refused(ones(2, 3), ones(4, 5), ErrorCode::invalid_argument, {"2 x 3", "4 x 5"});
  expect_refused(zeros(2, 0), zeros(1, 2), ErrorCode::invalid_argument, {"2 x 0", "1 x 2"});
}

TEST_P(Errors, AColumnOutOfRange) {
  const Index most = largest(subject().ordinal_size);
  std::vector<Index> columns{80, -1, most, -most - 1};
  // Its low 32 bits are in range.
  if (subject().ordinal_size == 8) columns.push_back((Index(1) << 32) + 5);
  for (const Index column : columns) {
    for (const Index place : {0, 505, 999}) {
      HostMatrix bad = valid();
      bad.entries[place] = column;
      expect_malformed(bad, "entry " + std::to_string(place) + " has column");
    }
  }
}

TEST_P(Errors, OffsetsThatDecrease) {
  const Index most = largest(subject().offset_size);
  for (const Index offset : {Index(489), Index(511), Index(-1), Index(1001), most, -most - 1}) {
    HostMatrix bad = valid();
    bad.row_map[50] = offset;
    expect_malformed(bad, offset < 500 ? "in row 49" : "in row 50");
  }
}

TEST_P(Errors, ARunOfOffsetsOutsideTheEntries) {
  for (const Index shift : {1'000'000'000, -1'000'000'000}) {
    HostMatrix bad = valid();
    for (Index i = 30; i < 70; ++i) bad.row_map[i] += shift;
    expect_malformed(bad, "must not decrease");
  }
}

TEST_P(Errors, OffsetsThatDoNotStartAtZero) {
  for (const Index first : {1, -1}) {
    HostMatrix bad = valid();
    bad.row_map.front() = first;
    expect_malformed(bad, "must start at 0");
  }
}

TEST_P(Errors, OffsetsThatDoNotEndAtTheEntries) {
  for (const Index last : {Index(999), Index(1001), largest(subject().offset_size)}) {
    HostMatrix bad = valid();
    bad.row_map.back() = last;
    expect_malformed(bad, "must end at the 1,000 entries");
  }
  HostMatrix no_entries = zeros(3, 3);
  no_entries.row_map.back() = 2;
  expect_malformed(no_entries, "must end at the 0 entries");
}

TEST_P(Errors, OneFaultAmongRowsOfEveryClass) {
  for (const Index share : {1, 2, 3}) {
    HostMatrix a = mixed().a;
    a.entries[(a.nnz() - 1) / share] = a.num_cols;
    expect_refused(a, mixed().b, ErrorCode::malformed_matrix, {": A ", "column 2,000"});
    HostMatrix b = mixed().b;
    b.entries[(b.nnz() - 1) / share] = b.num_cols;
    expect_refused(mixed().a, b, ErrorCode::malformed_matrix, {": B ", "column 30,000"});
  }
}

TEST_P(Errors, AFaultInAMatrixThatIsBothOperands) {
  HostMatrix bad = ones(40, 40);
  bad.entries[777] = 40;
  const DeviceMatrix a = upload(bad);
  EXPECT_TRUE(throws(ErrorCode::malformed_matrix, {"entry 777"}, [&] { handle->multiply(a, a); }));
}

TEST_P(Errors, ArraysOfTheWrongLength) {
  if (subject().checks_lengths) GTEST_SKIP() << "No such matrix can be made";
  for (const std::size_t length : {0, 100, 102}) {
    HostMatrix bad = valid();
    bad.row_map.resize(length, bad.nnz());
    expect_malformed(bad, "row_map of length " + std::to_string(length));
  }
  HostMatrix bad = small_p();
  bad.values.pop_back();
  EXPECT_TRUE(throws(ErrorCode::malformed_matrix, {"3 entries but 2 values"},
                     [&] { handle->multiply(upload(bad), upload(small_q())); }));
}

TEST_P(Errors, ANegativeDimension) {
  if (subject().checks_lengths) GTEST_SKIP() << "No such matrix can be made";
  HostMatrix bad = small_q();
  bad.num_cols = -2;
  expect_refused(small_p(), bad, ErrorCode::malformed_matrix, {": B ", "negative"});
}

TEST_P(Errors, ABackEndThatCannotRunSaysWhy) {
  const auto expect_unavailable = [&](Backend backend, const std::string& reason) {
    const auto named = subject().make_handle(*instance, {.backend = backend});
    for (int attempt = 0; attempt < 2; ++attempt) {
      EXPECT_TRUE(throws(ErrorCode::backend_unavailable, {to_string(backend), reason},
                         [&] { named->multiply(upload(small_p()), upload(small_q())); }));
    }
  };
  expect_unavailable(Backend::hipsparse, "not in this build");
#ifdef WEFT_ENABLE_CUSPARSE
  if (!subject().on_device) expect_unavailable(Backend::cusparse, "host memory");
#else
  expect_unavailable(Backend::cusparse, "not in this build");
#endif
}

}  // namespace
}  // namespace weft::test
