// The matrices in the folder WEFT_MATRICES, as NAME.mtx or NAME.mtx.gz. Its INDEX.tsv has a row for
// each, with the columns name, form, product (A*A or A*A^T) and nnz_product.
#include <spgemm/fixture.hpp>
#include <support/environment.hpp>
#include <support/index_file.hpp>
#include <support/oracle.hpp>

#include <algorithm>
#include <filesystem>

namespace weft::test {
namespace {

/// One real and one complex type for each execution space and back end.
std::vector<Subject> real_and_complex_subjects() {
  std::vector<Subject> chosen;
  for (const Subject& subject : weft_subjects()) {
    const auto alike = [&](const Subject& other) {
      return other.make_instance == subject.make_instance && other.backend == subject.backend &&
             other.complex == subject.complex;
    };
    if (std::none_of(chosen.begin(), chosen.end(), alike)) chosen.push_back(subject);
  }
  return chosen;
}

class RealMatrices : public SpgemmTest {
 protected:
  void check(const std::string& path, const Record& record) const {
    const DeviceMatrix a = subject().read(path, false);
    const DeviceMatrix b = record.at("product") == "A*A" ? a : subject().read(path, true);
    const auto handle = make_handle();
    const DeviceMatrix multiplied = handle->multiply(a, b);
    const DeviceMatrix refilled = handle->symbolic(a, b);
    handle->numeric(a, b, refilled);
    const Index nnz = std::stoll(record.at("nnz_product"));
    ASSERT_EQ(multiplied.entries.length, nnz);
    ASSERT_EQ(refilled.entries.length, nnz);

    // The oracle is slow: it checks all of a small product, and even slices of a large one.
    constexpr Index slices = 16;
    constexpr Index checked_entries = 1'000'000;
    const HostMatrix right = download(b);
    const Index stride = (a.num_rows + slices - 1) / slices;
    const Index height = std::clamp<Index>(stride * checked_entries / nnz, 1, stride);
    for (Index first = 0; first < a.num_rows; first += stride) {
      const Index last = std::min(first + height, a.num_rows);
      const HostMatrix left = download(a, first, last);
      const HostMatrix expected = product(left, right);
      const std::vector<double> bounds = rounding_bounds(left, right, subject().epsilon);
      for (const DeviceMatrix& c : {multiplied, refilled}) {
        ASSERT_TRUE(matches(download(c, first, last), expected, bounds)) << "from row " << first;
      }
    }
  }
};
WEFT_RUN_ON(RealMatrices, real_and_complex_subjects());

TEST_P(RealMatrices, GiveTheSizesInTheirIndexAndTheOraclesValues) {
  const std::string folder = environment("WEFT_MATRICES");
  if (folder.empty()) GTEST_SKIP() << "WEFT_MATRICES is not set";
  int found = 0;
  for (const Record& record : read_index(folder + "/INDEX.tsv")) {
    std::string path = folder + "/" + record.at("name") + ".mtx";
    if (!std::filesystem::exists(path)) path += ".gz";
    if (!std::filesystem::exists(path)) continue;
    ++found;
    SCOPED_TRACE(path);
    if (record.at("form").starts_with("complex") == subject().complex) check(path, record);
  }
  EXPECT_GT(found, 0) << "no matrix of " << folder << "/INDEX.tsv is there";
}

}  // namespace
}  // namespace weft::test
