#include "ops/contest.hpp"

#include "inputs/upload.hpp"
#include "platform/runtime.hpp"
#include "sampling.hpp"

namespace bench::ops {
namespace {

template <class T>
Kokkos::View<T*, Space> copy_of(const void* data, std::int64_t length) {
  const auto copy = uninitialized<T>("bench::operand", length);
  Kokkos::deep_copy(copy, Kokkos::View<const T*, Space>(static_cast<const T*>(data), length));
  return copy;
}

template <class T>
void expect_near(const char* what, const T* actual, const T* expected, std::int64_t length,
                 double tolerance) {
  std::int64_t first = 0;
  Kokkos::parallel_reduce(
      "bench::compare", Range(0, length),
      KOKKOS_LAMBDA(std::int64_t i, std::int64_t & least) {
        const double bound = tolerance * fabs(double(expected[i]));
        if (i < least && !(fabs(double(actual[i]) - double(expected[i])) <= bound)) least = i;
      },
      Kokkos::Min<std::int64_t>(first));
  if (first < length) throw WrongResult(what + (" " + std::to_string(first)) + " differs");
}

}  // namespace

Contest::Contest(std::string name, HostProblem problem, const Settings& settings, int threads)
    : name_(std::move(name)),
      problem_(std::move(problem)),
      settings_(settings),
      threads_(threads),
      a_(to_device(problem_.a)),
      b_(problem_.is_square() ? a_ : to_device(problem_.b)) {}

void Contest::time(const std::string& figure, const std::string& contestant, const Trial& trial) {
  const auto once = [&](const auto& timer) {
    if (trial.before) trial.before();
    auto time = timer(trial.call);
    trial.check();
    return time;
  };
  try {
    const double ms = median(take_samples([&] { return once(time_ms); }, settings_));
    timings.push_back({figure, contestant, ms, {}});
    if (settings_.kernels && contestant == "weft") timings.back().kernels = once(time_kernels);
  } catch (const std::exception& error) {
    failures.push_back(figure + ": " + contestant + ": " + error.what());
  }
}

void Contest::time_copy(const std::string& figure, std::size_t bytes) {
  const Kokkos::View<double*, Space> from("bench::copy", bytes / 2 / sizeof(double));
  const auto to = uninitialized<double>("bench::copy", from.size());
  time(figure, "copy", {{}, [&] { Kokkos::deep_copy(Space(), to, from); }, [] {}});
}

std::map<std::string, Operation::Run>& Operation::all() {
  static std::map<std::string, Run> operations;
  return operations;
}

Matrix to_device(const HostMatrix& matrix) {
  const auto operands = upload({matrix, matrix}, Types());
  const Csr& m = operands->a;
  return {int(m.num_rows), int(m.num_cols), copy_of<int>(m.row_map, m.num_rows + 1),
          copy_of<int>(m.entries, m.nnz), copy_of<double>(m.values, m.nnz)};
}

Matrix to_device(weft::gallery::Matrix matrix) {
  return to_device({std::make_shared<weft::gallery::Matrix>(std::move(matrix)), nullptr});
}

Csr as_csr(const Matrix& m) {
  return {Types(),          m.num_rows(),     m.num_cols(),   m.nnz(),
          m.row_map.data(), m.entries.data(), m.values.data()};
}

void discard(Matrix& matrix) {
  if (matrix.row_map.size() > 0) spoil(as_csr(matrix));
  matrix = Matrix();
}

void expect_equal(const Csr& actual, const Csr& expected, double tolerance) {
  const auto describe = [](const Csr& m) {
    return std::to_string(m.num_rows) + " x " + std::to_string(m.num_cols) + " with " +
           std::to_string(m.nnz) + " entries";
  };
  if (describe(actual) != describe(expected)) {
    throw WrongResult("it is " + describe(actual) + ", not " + describe(expected));
  }
  expect_equal("offset", static_cast<int*>(actual.row_map), static_cast<int*>(expected.row_map),
               actual.num_rows + 1);
  expect_equal("column", static_cast<int*>(actual.entries), static_cast<int*>(expected.entries),
               actual.nnz);
  expect_equal("value", static_cast<double*>(actual.values), static_cast<double*>(expected.values),
               actual.nnz, tolerance);
}

void expect_equal(const char* what, const int* actual, const int* expected, std::int64_t length) {
  expect_near(what, actual, expected, length, 0);
}

void expect_equal(const char* what, const double* actual, const double* expected,
                  std::int64_t length, double tolerance) {
  expect_near(what, actual, expected, length, tolerance);
}

}  // namespace bench::ops
