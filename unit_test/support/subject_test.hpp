// The fixture of tests that run on each subject, and move matrices to and from its memory.
#pragma once

#include <support/matrix_type.hpp>

#include <gtest/gtest.h>

namespace weft::test {

/// How GoogleTest shows a subject.
std::ostream& operator<<(std::ostream& stream, const MatrixType& subject);

/// Runs the TEST_P tests of a fixture on each of `subjects`.
#define WEFT_RUN_ON(Fixture, subjects)                             \
  INSTANTIATE_TEST_SUITE_P(, Fixture, testing::ValuesIn(subjects), \
                           testing::PrintToStringParamName())

/// One type for each execution space and back end.
template <class Subject>
std::vector<Subject> representatives(std::vector<Subject> subjects) {
  std::erase_if(subjects, [](const Subject& subject) { return !subject.representative; });
  return subjects;
}

class Transfers {
 public:
  explicit Transfers(const MatrixType& type) : instance(type.make_instance(true)), type_(type) {}

  DeviceMatrix upload(const HostMatrix& a) const;
  /// Writes over arrays of the same lengths.
  void overwrite(const DeviceMatrix& target, const HostMatrix& a) const;
  void fill_with_nan(const Array& values) const;
  HostMatrix download(const DeviceMatrix& a) const;
  /// Rows `first` up to `last`.
  HostMatrix download(const DeviceMatrix& a, Index first, Index last) const;
  Bytes bits_of(const Array& values) const;

  /// The operand as the subject sees it: real or complex, and rounded.
  HostMatrix as_stored(HostMatrix a) const;

  std::unique_ptr<Instance> instance;

 private:
  std::vector<Index> read_indices(const Array& array, std::size_t size, Index first,
                                  Index last) const;

  MatrixType type_;
};

/// Subject derives from MatrixType.
template <class Subject>
class SubjectTest : public testing::TestWithParam<Subject>, public Transfers {
 protected:
  SubjectTest() : Transfers(subject()) {}
  static const Subject& subject() { return testing::TestWithParam<Subject>::GetParam(); }
};

}  // namespace weft::test
