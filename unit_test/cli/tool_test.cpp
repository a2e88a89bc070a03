// Runs the tool from a shell, as a user does.
#include <support/environment.hpp>
#include <support/index_file.hpp>
#include <support/scratch.hpp>
#include <weft/config.hpp>
#include <weft/core/error.hpp>

#include <gtest/gtest.h>

namespace weft::test {
namespace {

const std::string real_banner = "%%MatrixMarket matrix coordinate real general\n";
const std::string product_of_a_and_b = real_banner + "2 2 3\n1 1 14\n1 2 4\n2 2 15\n";

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

testing::AssertionResult holds(const std::string& text, const std::vector<std::string>& parts) {
  for (const std::string& part : parts) {
    if (text.find(part) == std::string::npos) {
      return testing::AssertionFailure() << "'" << part << "' is not in:\n" << text;
    }
  }
  return testing::AssertionSuccess();
}

class Tool : public testing::Test {
 protected:
  Tool() {
    file("a.mtx", real_banner + "2 3 3\n1 1 1\n1 3 2\n2 2 3\n");
    file("b.mtx", real_banner + "3 2 3\n1 2 4\n2 2 5\n3 1 7\n");
  }

  void file(const std::string& name, const std::string& text) const { work_.file(text, name); }
  std::string text_of(const std::string& name) const { return contents(work_.path(name)); }

  Outcome run(const std::string& command) const {
    const Scratch streams;
    // The tool is built beside this program.
    const std::string tool_folder = std::filesystem::canonical("/proc/self/exe").parent_path();
    const std::string line = "cd '" + work_.path() + "' && PATH='" + tool_folder + "':$PATH && (" +
                             command + ") </dev/null >'" + streams.path("out") + "' 2>'" +
                             streams.path("err") + "'";
    const int status = std::system(line.c_str());
    return {WEXITSTATUS(status), contents(streams.path("out")), contents(streams.path("err"))};
  }

  Outcome succeeds(const std::string& command) const {
    Outcome outcome = run(command);
    EXPECT_EQ(outcome.status, 0) << command << "\n" << outcome.err;
    return outcome;
  }

  /// With one line on standard error and nothing on standard output.
  void fails(const std::string& command, int status, const std::vector<std::string>& parts) const {
    SCOPED_TRACE(command);
    const Outcome outcome = run(command);
    EXPECT_EQ(outcome.status, status);
    EXPECT_EQ(outcome.out, "");
    EXPECT_EQ(outcome.err.find('\n'), outcome.err.size() - 1) << outcome.err;
    EXPECT_TRUE(holds(outcome.err, parts));
  }

 private:
  Scratch work_;
};

TEST_F(Tool, TransposesAFile) {
  const Outcome outcome = succeeds("weft transpose - -o - < a.mtx");
  EXPECT_EQ(outcome.out, real_banner + "3 2 3\n1 1 1\n2 2 3\n3 1 2\n");
  EXPECT_TRUE(holds(outcome.err, {"2 x 3, 3 entries (standard input)", "3 x 2", "transpose "}));
  fails("weft transpose a.mtx --backend hipsparse", 1, {"hipsparse"});
  fails("weft transpose", 2, {"A is required"});
}

TEST_F(Tool, FormsTheGalerkinProduct) {
  file("s.mtx", real_banner + "2 2 3\n1 1 1\n1 2 2\n2 2 3\n");
  EXPECT_EQ(succeeds("weft ptap s.mtx a.mtx -o -").out,
            real_banner + "3 3 7\n1 1 1\n1 2 6\n1 3 2\n2 2 27\n3 1 2\n3 2 12\n3 3 4\n");
  EXPECT_EQ(succeeds("cat s.mtx | weft ptap - - -o -").out,
            real_banner + "2 2 4\n1 1 1\n1 2 8\n2 1 2\n2 2 43\n");
  fails("weft ptap a.mtx b.mtx", 1, {"A (a.mtx) is 2 x 3", "square"});
  fails("weft ptap s.mtx b.mtx", 1, {"P (b.mtx) is 3 x 2"});
}

#ifdef WEFT_HAS_COMPLEX_DOUBLE
TEST_F(Tool, ConjugatesInPtapAndOnRequest) {
  const std::string start = "%%MatrixMarket matrix coordinate complex general\n1 1 1\n1 1 ";
  file("z.mtx", start + "1 2\n");
  EXPECT_EQ(succeeds("weft transpose z.mtx -o -").out, start + "1 2\n");
  EXPECT_EQ(succeeds("weft transpose z.mtx --conjugate -o -").out, start + "1 -2\n");
  EXPECT_EQ(succeeds("weft ptap z.mtx z.mtx -o -").out, start + "5 10\n");
}
#endif

TEST_F(Tool, MultipliesTwoFilesAndSummarisesOnStandardError) {
  const Outcome outcome = succeeds("weft multiply a.mtx b.mtx -o c.mtx --backend native");
  EXPECT_EQ(text_of("c.mtx"), product_of_a_and_b);
  EXPECT_EQ(outcome.out, "");
  EXPECT_TRUE(holds(outcome.err, {"2 x 2, 3 entries", "native", "read ", "multiply ", "write "}));
}

TEST_F(Tool, AddsTwoFiles) {
  file("d.mtx", real_banner + "2 3 2\n2 1 5\n1 1 -1\n");
  const Outcome outcome = succeeds("weft add a.mtx d.mtx -o -");
  EXPECT_EQ(outcome.out, real_banner + "2 3 4\n1 1 0\n1 3 2\n2 1 5\n2 2 3\n");
  EXPECT_TRUE(holds(outcome.err, {"2 x 3, 4 entries", "native", "add "}));
  EXPECT_EQ(succeeds("cat a.mtx | weft add - - --alpha 3 --beta -0.5 -o -").out,
            real_banner + "2 3 3\n1 1 2.5\n1 3 5\n2 2 7.5\n");
#ifdef WEFT_HAS_COMPLEX_DOUBLE
  file("z.mtx", "%%MatrixMarket matrix coordinate complex general\n2 3 1\n1 1 1 4\n");
  EXPECT_TRUE(holds(succeeds("weft add a.mtx z.mtx -o -").out, {"complex", "1 1 2 4\n"}));
#endif
  fails("weft add a.mtx b.mtx", 1, {"A (a.mtx) is 2 x 3", "B (b.mtx) is 3 x 2"});
  fails("weft add a.mtx d.mtx --backend hipsparse", 1, {"hipsparse"});
  for (const std::string number : {"x", "''", "1,5", "nan"}) {
    fails("weft add a.mtx d.mtx --alpha " + number, 2, {"--alpha"});
  }
}

TEST_F(Tool, AppliesAMaskOrItsComplement) {
  file("m.mtx", "%%MatrixMarket matrix coordinate pattern general\n2 2 2\n1 2\n2 1\n");
  const Outcome outcome = succeeds("weft multiply a.mtx b.mtx --mask m.mtx -o -");
  EXPECT_EQ(outcome.out, real_banner + "2 2 1\n1 2 4\n");
  EXPECT_TRUE(holds(outcome.err, {"2 x 2, 2 entries (m.mtx)"}));
  EXPECT_EQ(succeeds("weft multiply a.mtx b.mtx --mask - --complement -o - <m.mtx").out,
            real_banner + "2 2 2\n1 1 14\n2 2 15\n");
  // The mask is never transposed, though it comes from the same pass as operands that are.
  file("p.mtx", real_banner + "2 2 3\n1 1 1\n1 2 2\n2 2 3\n");
  EXPECT_EQ(succeeds("cat p.mtx | weft multiply - - --transpose-a --transpose-b --mask - -o -").out,
            real_banner + "2 2 2\n1 1 1\n2 2 9\n");
#ifdef WEFT_HAS_COMPLEX_DOUBLE
  file("z.mtx", "%%MatrixMarket matrix coordinate complex general\n2 2 1\n1 2 0 0\n");
  EXPECT_EQ(succeeds("weft multiply a.mtx b.mtx --mask z.mtx -o -").out, outcome.out);
#endif
  fails("weft multiply a.mtx b.mtx --mask b.mtx", 1, {"M (b.mtx) is 3 x 2", "2 x 2"});
  fails("weft multiply a.mtx b.mtx --mask m.mtx --backend cusparse", 1, {"cusparse"});
  fails("weft multiply a.mtx b.mtx --complement", 2, {"--mask"});
}

TEST_F(Tool, WorksInPipesAndWithGzip) {
  EXPECT_EQ(succeeds("gzip <a.mtx | weft multiply - b.mtx -o - | cat").out, product_of_a_and_b);
  EXPECT_EQ(succeeds("weft multiply a.mtx b.mtx -o c.gz && gzip -dc c.gz").out, product_of_a_and_b);
  EXPECT_EQ(succeeds("echo first && weft multiply a.mtx b.mtx -o /dev/stdout").out,
            "first\n" + product_of_a_and_b);
}

TEST_F(Tool, ReadsAFileNamedTwiceOnceAndTransposesEitherSide) {
  EXPECT_EQ(succeeds("cat a.mtx | weft multiply - /dev/stdin --transpose-b -o -").out,
            real_banner + "2 2 2\n1 1 5\n2 2 9\n");
  EXPECT_EQ(succeeds("cat a.mtx | weft multiply - - --transpose-a -o -").out,
            real_banner + "3 3 5\n1 1 1\n1 3 2\n2 2 9\n3 1 2\n3 3 4\n");
  EXPECT_EQ(succeeds("weft multiply b.mtx a.mtx --transpose-a --transpose-b -o -").out,
            real_banner + "2 2 3\n1 1 14\n2 1 4\n2 2 15\n");
}

TEST_F(Tool, MayWriteOverAnOperand) {
  succeeds("weft multiply a.mtx b.mtx -o a.mtx");
  EXPECT_EQ(text_of("a.mtx"), product_of_a_and_b);
}

TEST_F(Tool, ComputesInComplexIfEitherFileIs) {
  const std::string complex_banner = "%%MatrixMarket matrix coordinate complex general\n";
  file("z.mtx", complex_banner + "3 1 1\n3 1 1.5 -1\n");
#ifdef WEFT_HAS_COMPLEX_DOUBLE
  EXPECT_EQ(succeeds("weft multiply a.mtx z.mtx -o -").out, complex_banner + "2 1 1\n1 1 3 -2\n");
#else
  fails("weft multiply a.mtx z.mtx", 1, {"Weft_SCALARS"});
#endif
}

TEST_F(Tool, WidensOrdinalsForAWideFile) {
  file("wide.mtx", real_banner + "3 5000000000 1\n2 5000000000 2\n");
#ifdef WEFT_HAS_64_64
  EXPECT_EQ(succeeds("weft multiply a.mtx wide.mtx -o -").out,
            real_banner + "2 5000000000 1\n2 5000000000 6\n");
#else
  fails("weft multiply a.mtx wide.mtx", 1, {"wide.mtx, line 2", "64-bit ordinals"});
#endif
}

#ifdef WEFT_HAS_64_32
TEST_F(Tool, WidensOffsetsForAResultOfOverTwoBillionEntries) {
  if (environment("WEFT_TEST_HUGE").empty()) GTEST_SKIP() << "needs WEFT_TEST_HUGE and 26 GB";
  std::string column = "%%MatrixMarket matrix array real general\n46341 1\n";
  for (int row = 0; row < 46'341; ++row) column += "1\n";
  file("v.mtx", column);
  EXPECT_TRUE(holds(succeeds("weft multiply v.mtx v.mtx --transpose-b").err,
                    {"2,147,488,281 entries", "64-bit offsets"}));
}
#endif

TEST_F(Tool, GeneratesTheFilesOfTheCaseThatItMultiplies) {
  EXPECT_TRUE(holds(succeeds("weft generate --list").out, {"poisson_ap", "tiny2d"}));
  EXPECT_TRUE(holds(succeeds("weft multiply --case tiny2d").err, {"400 x 400, 4,804 entries"}));
  succeeds("weft generate poisson_ap --size 0.0002 -o p.mtx -b q.mtx.gz");
  EXPECT_TRUE(succeeds("weft multiply p.mtx q.mtx.gz -o -").out ==
              succeeds("weft multiply --case poisson_ap --size 0.0002 -o -").out);
}

TEST_F(Tool, DescribesAMatrix) {
  file("s.mtx", real_banner + "4 4 5\n1 1 0\n1 3 -8\n3 1 8\n2 3 0.5\n3 2 -0.5\n");
  EXPECT_EQ(succeeds("weft info s.mtx").out,
            "form             matrix coordinate real general\n"
            "size             4 x 4, 5 entries\n"
            "row lengths      0 to 2, mean 1.25\n"
            "empty rows       1\n"
            "diagonal         1 of 4 stored\n"
            "bandwidth        2 below, 2 above\n"
            "magnitudes       0.5 to 8\n"
            "stored zeros     1\n"
            "NaN or infinite  0\n"
            "symmetry         skew-symmetric\n"
            "products in A A  9\n");
}

TEST_F(Tool, DrawsEachEntryInItsCellAndANameAsText) {
  const std::string name = "<b>&\xC3\xA9\xFF\x01.mtx";
  file(name, text_of("a.mtx"));
  succeeds("weft info '" + name + "' --spy a.svg");
  EXPECT_TRUE(holds(text_of("a.svg"), {"M0 0h1v1h-1zM2 0h1v1h-1zM1 1h1v1h-1z",
                                       ">&#60;b&#62;&#38;&#233;&#65533;&#65533;.mtx<"}));
}

TEST_F(Tool, DrawsMatricesOfExtremeShapes) {
  for (const char* sizes : {"0 0 0\n", "1 2000000000 1\n1 2000000000 1\n", "100000 2 1\n9 1 1\n"}) {
    file("odd.mtx", real_banner + sizes);
    const std::string picture = succeeds("weft info odd.mtx --spy -").out;
    EXPECT_TRUE(picture.starts_with("<svg") && picture.ends_with("</svg>\n")) << picture;
    EXPECT_LT(picture.size(), 4'000U);
  }
}

TEST_F(Tool, DescribesItsBuild) {
  EXPECT_TRUE(holds(succeeds("weft --version").out, {WEFT_VERSION, "Kokkos", "native"}));
}

TEST_F(Tool, FailsWithOneLineAndLeavesTheOutputAsItWas) {
  file("c.mtx", "old");
  file("bad.mtx", real_banner + "3 1 1\n1 1 2,5\n");
  fails("weft multiply a.mtx bad.mtx -o c.mtx", 1, {"weft: bad.mtx, line 3", "comma"});
  fails("weft multiply a.mtx a.mtx -o c.mtx", 1, {"2 x 3", "--transpose-b"});
  fails("weft multiply a.mtx absent.mtx -o c.mtx", 1, {"absent.mtx", "No such file"});
  fails("weft multiply a.mtx bad.mtx -o absent/c.mtx", 1, {"absent/c.mtx"});
  fails("weft multiply a.mtx bad.mtx -o c.mtx --backend hipsparse", 1, {"hipsparse", "native"});
  fails("weft multiply a.mtx b.mtx -o - >/dev/full", 1, {"No space left"});
  fails("weft generate nothing -o c.mtx", 1, {"nothing", "tiny2d"});
  fails("weft generate tiny2d -o c.mtx -b ./c.mtx", 1, {"two files"});
  fails("weft multiply a.mtx", 2, {"two files"});
  fails("weft multiply a.mtx b.mtx --case tiny2d", 2, {"--case"});
  fails("weft multiply a.mtx b.mtx --backend fastest", 2, {"native"});
  EXPECT_EQ(text_of("c.mtx"), "old");
  EXPECT_EQ(succeeds("LC_ALL=C ls -A").out, "a.mtx\nb.mtx\nbad.mtx\nc.mtx\n");
}

TEST_F(Tool, LeavesTheOutputAsItWasWhenKilledInMidWrite) {
  file("c.mtx", "old");
  // The system ends the tool with a signal when its draft reaches the limit.
  EXPECT_NE(run("ulimit -c 0; ulimit -f 64; weft multiply --case small2d -o c.mtx").status, 0);
  EXPECT_EQ(text_of("c.mtx"), "old");
}

// WEFT_MATRICES names a folder whose INDEX.tsv has the columns used here.
TEST_F(Tool, GivesTheProductSizesOfThePublicMatrices) {
  const std::string folder = environment("WEFT_MATRICES");
  if (folder.empty()) GTEST_SKIP() << "WEFT_MATRICES is not set";
  int found = 0;
  for (const Record& record : read_index(folder + "/INDEX.tsv")) {
    std::string path = std::filesystem::absolute(folder) / (record.at("name") + ".mtx");
    if (!std::filesystem::exists(path)) path += ".gz";
    if (!std::filesystem::exists(path)) continue;
#ifndef WEFT_HAS_COMPLEX_DOUBLE
    if (record.at("form").starts_with("complex")) continue;
#endif
    ++found;
    std::string command = "weft multiply";
    command.append(" '").append(path).append("' '").append(path).append("'");
    if (record.at("product") != "A*A") command += " --transpose-b";
    const auto count = [&](const char* column) {
      return detail::with_commas(std::stoll(record.at(column))) + " entries";
    };
    EXPECT_TRUE(holds(succeeds(command).err, {count("nnz") + " (", count("nnz_product") + "\n"}));
  }
  EXPECT_GT(found, 0);
}

}  // namespace
}  // namespace weft::test
