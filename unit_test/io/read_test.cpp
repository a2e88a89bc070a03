// Files that must be read, and what they hold.
#include <io/codec.hpp>
#include <support/environment.hpp>
#include <support/index_file.hpp>
#include <weft/io/tuning.hpp>

#include <cmath>
#include <regex>

namespace weft::test {
namespace {

using Read = CodecTest;
WEFT_RUN_ON_CODECS(Read);

TEST_P(Read, SortsRowsSumsRepeatsAndKeepsZeros) {
  EXPECT_EQ(read_text(banner() + "3 4 6\n3 4 1\n1 2 0\n3 1 2\n3 4 8\n3 2 5\n3 2 -5\n"),
            from_rows(4, {{{1, 0}}, {}, {{0, 2}, {1, 0}, {3, 9}}}));
}

TEST_P(Read, SumsRepeatsInTheOrderOfTheFile) {
  EXPECT_EQ(read_text(banner() + "1 2 6\n1 2 1e30\n1 1 1\n1 2 -1e30\n1 1 1e30\n1 2 1\n1 1 -1e30\n"),
            from_rows(2, {{{0, 0}, {1, 1}}}));
}

TEST_P(Read, FillsInTheOtherTriangle) {
  const std::string entries = "3 3 3\n2 1 4\n2 3 5\n3 3 6\n";
  EXPECT_EQ(read_text(banner("coordinate integer symmetric") + entries),
            from_dense({{0, 4, 0}, {4, 0, 5}, {0, 5, 6}}));
  EXPECT_EQ(read_text(banner("coordinate real skew-symmetric") + entries),
            from_dense({{0, -4, 0}, {4, 0, 5}, {0, -5, 6}}));
  EXPECT_EQ(read_text(banner("coordinate pattern symmetric") + "2 2 3\n2 1\n2 2\n2 1\n"),
            from_dense({{0, 2}, {2, 1}}));
}

TEST_P(Read, ConjugatesOnlyTheMirrorOfAHermitianFile) {
  const std::string path =
      scratch().file(banner("coordinate complex hermitian") + "2 2 1\n2 1 3 4");
  if (!codec().complex) {
    EXPECT_TRUE(throws(ErrorCode::invalid_argument, {"complex"}, [&] { codec().read(path); }));
    return;
  }
  const HostMatrix expected = from_dense({{0, {3, -4}}, {{3, 4}, 0}});
  EXPECT_EQ(codec().read(path), expected);
  EXPECT_EQ(codec().read(path, {.transpose = true}), transposed(expected));
  EXPECT_EQ(read_text(banner("array complex symmetric") + "2 2\n1 0\n3 4\n2 0\n"),
            from_dense({{1, {3, 4}}, {{3, 4}, 2}}));
}

TEST_P(Read, TakesArraysByColumnsAndVectorsAsAColumn) {
  EXPECT_EQ(read_text(banner("array real general") + "2 3\n1\n2\n3\n4\n5\n6\n"),
            from_dense({{1, 3, 5}, {2, 4, 6}}));
  EXPECT_EQ(read_text(banner("array real skew-symmetric") + "2 2\n7\n"),
            from_rows(2, {{{0, 0}, {1, -7}}, {{0, 7}, {1, 0}}}));
  EXPECT_EQ(read_text("%%MatrixMarket vector array real general\n2\n3\n4\n"),
            from_rows(1, {{{0, 3}}, {{0, 4}}}));
  EXPECT_EQ(read_text("%%MatrixMarket vector coordinate real general\n2 1\n2 4\n"),
            from_rows(1, {{}, {{0, 4}}}));
}

TEST_P(Read, PlacesTheValuesOfATriangleThatSpansManyBlocks) {
  constexpr Index size = 500;
  for (const bool skew : {false, true}) {
    std::string text = banner(skew ? "array real skew-symmetric" : "array real symmetric");
    text += "500 500\n";
    HostMatrix expected = scaled(ones(size, size), 0);
    for (Index col = 0; col < size; ++col) {
      for (Index row = skew ? col + 1 : col; row < size; ++row) {
        const Index value = row * size + col;
        text += std::to_string(value) + "\n";
        expected.values[col * size + row] = double(skew ? -value : value);
        expected.values[row * size + col] = double(value);
      }
    }
    EXPECT_TRUE(matches(read_text(text), expected));
  }
}

TEST_P(Read, TakesMatricesWithNothingInThem) {
  EXPECT_EQ(read_text(banner() + "0 0 0\n"), zeros(0, 0));
  EXPECT_EQ(read_text(banner() + "3 5 0"), zeros(3, 5));
  EXPECT_EQ(read_text(banner("array real general") + "0 5\n"), zeros(0, 5));
  EXPECT_EQ(read_text(banner("array real general") + "5 0\n"), zeros(5, 0));
  EXPECT_EQ(read_text(banner("array real skew-symmetric") + "1 1\n"), from_rows(1, {{{0, 0}}}));
}

TEST_P(Read, TakesFilesAsPeopleSaveThem) {
  const std::string clean = banner() + "% note\n2 3 2\n1 3 1.5\n2 1 -20\n";
  const auto with = [&](const char* pattern, const char* replacement) {
    return std::regex_replace(clean, std::regex(pattern), replacement);
  };
  for (const std::string& text :
       {clean, "\xEF\xBB\xBF" + clean, "\n" + clean, with("\n", "\r\n"), with("\n", "\r"),
        with(" ", "\t"), with(" ", "   "), with("\n", " \t\n \n\t"), with("\n$", ""),
        with("\n", " % remark\n% line\n"), with("%%M", "%m"), with("real", "DOUBLE"),
        with("note", "caf\xE9"), with("1 3 1.5", "+1 003 +.15D+1"), with("-20", "-2.E1")}) {
    EXPECT_EQ(read_text(text), from_dense({{0, 0, 1.5}, {-20, 0, 0}})) << text;
  }
}

TEST_P(Read, TakesLinesLongerThanABlock) {
  const std::string blanks(3 * detail::io_tuning::read_block_bytes, ' ');
  EXPECT_EQ(read_text(banner() + "%" + blanks + "\n1 1 1\n1" + blanks + "1 7"),
            from_rows(1, {{{0, 7}}}));
}

TEST_P(Read, TakesSpecialValuesAndRoundsTinyOnesToZero) {
  const auto values =
      read_text(banner("array real general") + "5 1\nNaN\n-Infinity\n+inf\n-1e-400\n1e-99999\n")
          .values;
  EXPECT_TRUE(std::isnan(values[0].real()));
  EXPECT_EQ(values[1].real(), -INFINITY);
  EXPECT_EQ(values[2].real(), INFINITY);
  EXPECT_TRUE(values[3] == 0.0 && std::signbit(values[3].real()));
  EXPECT_EQ(values[4], 0.0);
}

TEST_P(Read, TakesTheLargestIndexOfItsType) {
  const Index last = codec().wide_ordinals ? 999'999'999'999'999'999 : 2'147'483'647;
  const HostMatrix a = from_rows(last, {{{last - 1, 2}}});
  codec().write(scratch().path("a.mtx"), a);
  EXPECT_EQ(codec().read(scratch().path("a.mtx")), a);
}

void expect_sum(double actual, const std::string& listed, double tolerance) {
  if (listed == "nan") {
    EXPECT_TRUE(std::isnan(actual));
  } else {
    EXPECT_NEAR(actual, std::stod(listed), tolerance);
  }
}

// WEFT_MTX_FORMS names a folder whose INDEX.tsv has the columns used here.
TEST_P(Read, AgreesWithTheIndexOfThePublicForms) {
  const std::string folder = environment("WEFT_MTX_FORMS");
  if (folder.empty()) GTEST_SKIP() << "WEFT_MTX_FORMS is not set";
  const std::vector<Record> records = read_index(folder + "/INDEX.tsv");
  ASSERT_FALSE(records.empty());
  for (const Record& record : records) {
    const std::string path = folder + "/" + record.at("file");
    SCOPED_TRACE(path);
    if (record.at("status") == "invalid") {
      EXPECT_TRUE(
          throws(ErrorCode::malformed_file, {path + ", line "}, [&] { codec().read(path); }));
      continue;
    }
    if (!codec().complex && record.at("form").find("complex") != std::string::npos) continue;
    const HostMatrix a = codec().read(path);
    EXPECT_TRUE(is_sorted_csr(a));
    EXPECT_EQ(a.num_rows, std::stoll(record.at("rows")));
    EXPECT_EQ(a.num_cols, std::stoll(record.at("cols")));
    EXPECT_EQ(a.nnz(), std::stoll(record.at("stored")));
    EXPECT_EQ(a.nnz() - std::count(a.values.begin(), a.values.end(), 0.0),
              std::stoll(record.at("nonzero")));
    Value sum = 0;
    double tolerance = 0;
    for (const Value& value : a.values) {
      sum += value;
      if (std::isfinite(std::abs(value)))
        tolerance += std::abs(value) * (codec().single ? 1e-7 : 1e-14);
    }
    expect_sum(sum.real(), record.at("sum_real"), tolerance);
    expect_sum(sum.imag(), record.at("sum_imag"), tolerance);
  }
}

}  // namespace
}  // namespace weft::test
