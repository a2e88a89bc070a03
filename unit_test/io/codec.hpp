// The reader and writer with their types erased, so that each test is compiled once.
#pragma once

#include <support/compare.hpp>
#include <support/scratch.hpp>
#include <weft/io/options.hpp>

namespace weft::test {

struct Codec {
  std::string name;
  bool complex = false;
  bool single = false;
  bool wide_offsets = false;
  bool wide_ordinals = false;
  std::function<HostMatrix(const std::string&, const ReadOptions&)> reader = nullptr;
  std::function<void(const std::string&, const HostMatrix&, const WriteOptions&)> writer = nullptr;

  HostMatrix read(const std::string& path, const ReadOptions& options = {}) const {
    return reader(path, options);
  }
  void write(const std::string& path, const HostMatrix& a, const WriteOptions& options = {}) const {
    writer(path, a, options);
  }
};

/// Every shipped type, Kokkos Kernels' type, and a stand-in for a device with many host threads.
const std::vector<Codec>& codecs();

/// Runs on each codec.
class CodecTest : public testing::TestWithParam<Codec> {
 protected:
  static const Codec& codec() { return GetParam(); }
  const Scratch& scratch() const { return scratch_; }
  HostMatrix read_text(const std::string& text) const { return codec().read(scratch_.file(text)); }

 private:
  Scratch scratch_;
};

inline std::ostream& operator<<(std::ostream& stream, const Codec& codec) {
  return stream << codec.name;
}

#define WEFT_RUN_ON_CODECS(Suite) \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(codecs()), testing::PrintToStringParamName())

inline std::string banner(const std::string& form = "coordinate real general") {
  return "%%MatrixMarket matrix " + form + "\n";
}

}  // namespace weft::test
