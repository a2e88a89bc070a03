#include "inputs/selection.hpp"
#include "run_case.hpp"

#include <gtest/gtest.h>
#include <support/scratch.hpp>

namespace bench {
namespace {

using weft::test::Scratch;
using Words = std::vector<std::string>;

const std::string real_file =
    "%%MatrixMarket matrix coordinate real general\n2 3 3\n1 1 2\n1 3 5\n2 3 7\n";
const std::string headings =
    "case\tproducts\tnnz_c\tfield_ms\tcusparse_ms\tcusparse_mb\tcusparse_reuse_ms\t"
    "cusparse_reuse_mb";

Words chosen(Words words, const std::string& matrices = "", const Published& published = {}) {
  Settings settings;
  settings.cases = std::move(words);
  settings.matrices = matrices;
  Words names;
  for (const Source& source : select_cases(settings, published)) names.push_back(source.name);
  return names;
}

CaseRecord run_file(const std::string& path) {
  Settings settings;
  settings.contestants = {"weft"};
  settings.figures = {Figure::first};
  settings.once = true;
  return run_case({"file", "files", path}, settings, 1);
}

TEST(BenchSelection, TakesNamesGroupsAndPathsInOrderAndEachOnce) {
  const Scratch folder;
  const std::string b = folder.file(real_file, "b.mtx");
  folder.file("", "a.mtx.gz");
  folder.file("", "notes.txt");
  EXPECT_EQ(chosen({"small3d", "small", b, folder.path()}),
            (Words{"small3d", "small2d", "b", "a"}));
  EXPECT_EQ(chosen({"b", "files"}, folder.path()), (Words{"b", "a"}));
  EXPECT_THROW(chosen({"smal"}), std::runtime_error);
  EXPECT_THROW(chosen({Scratch().path()}), std::runtime_error);
}

TEST(BenchSelection, PublishedTimesPutFilesInGroups) {
  const Scratch folder;
  folder.file(real_file, "listed.mtx");
  folder.file(real_file, "other.mtx");
  EXPECT_EQ(chosen({"small"}, folder.path(), {{"listed", {5, 4, 0.5, {}}}}),
            (Words{"small2d", "small3d", "listed"}));
}

TEST(BenchFiles, ARectangularMatrixIsMultipliedByItsTranspose) {
  const Scratch folder;
  const HostProblem problem = read_problem(folder.file(real_file), {});
  EXPECT_EQ(problem.b.real->row_map, (weft::gallery::Array<std::int64_t>{0, 1, 1, 3}));
  EXPECT_EQ(problem.b.real->values, (weft::gallery::Array<double>{2, 5, 7}));
  const CaseRecord record = run_file(folder.file(real_file));
  EXPECT_EQ(record.products, 5);
  EXPECT_EQ(record.nnz_c, 4);
  EXPECT_EQ(record.outcomes.at("weft").failures, Words());
}

TEST(BenchFiles, ABadFileFailsAndAComplexOneIsSkipped) {
  const Scratch folder;
  EXPECT_EQ(run_file(folder.file("not a matrix")).failures.size(), 1U);
  const CaseRecord record =
      run_file(folder.file("%%MatrixMarket matrix coordinate complex general\n1 1 1\n1 1 2 3\n"));
  EXPECT_NE(record.skipped, "");
  EXPECT_EQ(record.failures, Words());
}

TEST(BenchPublished, ReadsAFileSavedByASpreadsheet) {
  const Scratch folder;
  const Published published =
      read_published(folder.file("\xEF\xBB\xBF" + headings + "\r\nx\t5\t4\t2\t8\t1\t3\t6\r\n\r\n"));
  ASSERT_EQ(published.size(), 1U);
  EXPECT_EQ(published.at("x").group(), "large");
  EXPECT_EQ(published.at("x").cusparse.at(Figure::plan), 6);
}

TEST(BenchPublished, NamesTheLineAndColumnOfAFault) {
  const Scratch folder;
  try {
    read_published(folder.file(headings + "\nx\t5\t4\t2,5\t8\t1\t3\t6\n", "times.tsv"));
    FAIL();
  } catch (const std::runtime_error& error) {
    EXPECT_EQ(error.what(),
              folder.path("times.tsv") + ":2: field_ms is '2,5', which is not a positive number");
  }
}

TEST(BenchPublished, ScalesTheFieldByCusparseAndRefusesAnotherProduct) {
  const PublishedCase published{5, 4, 2, {{Figure::first, 8}}};
  CaseRecord record;
  record.products = 5;
  record.nnz_c = 4;
  add_published(published, record);
  EXPECT_EQ(record.outcomes.at(field_name).figures.at(Figure::first), 2);
  record.outcomes["cusparse"].figures[Figure::first] = 6;
  add_published(published, record);
  EXPECT_EQ(record.outcomes.at(field_name).figures.at(Figure::first), 1.5);
  record.nnz_c = 3;
  add_published(published, record);
  EXPECT_EQ(record.failures.size(), 1U);
}

}  // namespace
}  // namespace bench
