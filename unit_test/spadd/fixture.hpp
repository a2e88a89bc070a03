// What the tests of sums share.
#pragma once

#include <spadd/problems.hpp>
#include <spadd/subject.hpp>
#include <support/compare.hpp>
#include <support/oracle.hpp>
#include <support/subject_test.hpp>

namespace weft::test {

class SumTest : public SubjectTest<SumSubject> {
 protected:
  /// A handle on the subject's back end, whatever `options` names.
  std::unique_ptr<SumHandle> make_handle(Options options = {}) const {
    options.backend = subject().backend;
    return subject().make_handle(*instance, options);
  }

  SumOperands operands(const HostMatrix& a, const HostMatrix& b) const {
    return {upload(a), std::nullopt, upload(b)};
  }
  SumOperands operands(const HostMatrix& a, const HostMatrix& b, const HostMatrix& d) const {
    return {upload(a), upload(b), upload(d)};
  }

  /// The one-call form gives `expected`, and so do symbolic and numeric.
  testing::AssertionResult gives(SumHandle& handle, Value alpha, Value beta,
                                 const SumOperands& given, const HostMatrix& expected) const {
    if (auto result = matches(download(handle.add(alpha, beta, given)), expected); !result)
      return result << " (one call)";
    const DeviceMatrix c = handle.symbolic(given);
    if (auto result = matches(download(c), scaled(expected, 0)); !result)
      return result << " (symbolic)";
    fill_with_nan(c.values);
    handle.numeric(alpha, beta, given, c);
    return matches(download(c), expected) << " (numeric)";
  }

  testing::AssertionResult adds(SumHandle& handle, const HostMatrix& a, const HostMatrix& b) const {
    return gives(handle, x, y, operands(a, b), sum(x, as_stored(a), y, as_stored(b)));
  }
  testing::AssertionResult adds(SumHandle& handle, const HostMatrix& a, const HostMatrix& b,
                                const HostMatrix& d) const {
    return gives(handle, x, y, operands(a, b, d),
                 sum(x, product(as_stored(a), as_stored(b)), y, as_stored(d)));
  }
  testing::AssertionResult works(SumHandle& handle) const {
    const auto result = adds(handle, p, q);
    return result ? adds(handle, p, q, p) : result;
  }

  const HostMatrix p = from_dense({{1, 2}, {0, 3}});
  const HostMatrix q = from_dense({{4, 0}, {5, 6}});
  /// The usual coefficients.
  const Value x{2, subject().complex ? 1. : 0.};
  const Value y{-3, subject().complex ? 2. : 0.};
};

}  // namespace weft::test
