#include <spgemm/fixture.hpp>

#include <support/oracle.hpp>

namespace weft::test {

const std::vector<Subject>& all_subjects() {
  static const std::vector<Subject> subjects = [] {
    std::vector<Subject> all = weft_subjects();
    for (const Subject& subject : kokkos_kernels_subjects()) all.push_back(subject);
    return all;
  }();
  return subjects;
}

std::vector<Subject> representative_subjects() {
  return representatives(all_subjects());
}

HostMatrix small_p() {
  return from_dense({{1, 2}, {0, 3}});
}

HostMatrix small_q() {
  return from_dense({{4, 0}, {5, 6}});
}

HostMatrix small_pq() {
  return from_dense({{14, 12}, {15, 18}});
}

const Problem& mixed() {
  static const Problem problem = mixed_problem();
  return problem;
}

std::unique_ptr<Handle> SpgemmTest::make_handle(SpgemmOptions options) const {
  options.backend = subject().backend;
  return subject().make_handle(*instance, options);
}

testing::AssertionResult SpgemmTest::multiplies(Handle& handle, const DeviceMatrix& a,
                                                const DeviceMatrix& b, const HostMatrix& expected,
                                                const std::vector<double>& bounds) const {
  if (auto result = matches(download(handle.multiply(a, b)), expected, bounds); !result) {
    return result << " (spgemm)";
  }
  const DeviceMatrix c = handle.symbolic(a, b);
  fill_with_nan(c.values);
  handle.numeric(a, b, c);
  return matches(download(c), expected, bounds) << " (spgemm_symbolic and spgemm_numeric)";
}

testing::AssertionResult SpgemmTest::multiplies(Handle& handle, const HostMatrix& a,
                                                const HostMatrix& b,
                                                const HostMatrix& expected) const {
  return multiplies(handle, upload(a), upload(b), expected);
}

testing::AssertionResult SpgemmTest::solves(Handle& handle, const Problem& problem) const {
  return multiplies(handle, problem.a, problem.b, problem.expected(subject().complex))
         << " on " << problem.name;
}

testing::AssertionResult SpgemmTest::approximates(Handle& handle, const HostMatrix& a,
                                                  const HostMatrix& b) const {
  const HostMatrix left = as_stored(a);
  const HostMatrix right = as_stored(b);
  return multiplies(handle, upload(left), upload(right), product(left, right),
                    rounding_bounds(left, right, subject().epsilon));
}

testing::AssertionResult SpgemmTest::works(Handle& handle) const {
  return multiplies(handle, small_p(), small_q(), small_pq());
}

}  // namespace weft::test
