// What an operation's source file sees of weft_bench_ops. It registers a function, which is called
// for each case and times whatever applies to it:
//
//   const Operation registered("transpose", [](Contest& contest) {
//     const Matrix expected = to_device(transposed(contest.host().a));
//     Matrix T;
//     contest.time("first", "weft", {[&] { discard(T); },
//                                    [&] { T = weft::transpose(Space(), contest.a()); },
//                                    [&] { expect_equal(as_csr(T), as_csr(expected)); }});
//   });
#pragma once

#include "check/checker.hpp"
#include "inputs/host_problem.hpp"
#include "platform/arrays.hpp"
#include "settings.hpp"

#include <weft/core/csr_matrix.hpp>

#include <functional>

namespace bench::ops {

/// The types that every peer has.
using Matrix = weft::CsrMatrix<double>;

/// One timed call and the untimed work around it. `before` frees or spoils the last result, and may
/// be empty. `check` throws WrongResult.
struct Trial {
  std::function<void()> before;
  std::function<void()> call;
  std::function<void()> check;
};

struct Timing {
  std::string figure;
  std::string contestant;
  double ms = 0;
  std::vector<KernelTime> kernels;
};

/// One case, for one operation at a time.
class Contest {
 public:
  Contest(std::string name, HostProblem problem, const Settings& settings, int threads);

  const std::string& name() const { return name_; }
  const Settings& settings() const { return settings_; }
  int host_threads() const { return threads_; }
  /// The operands of the case's product, with sorted rows.
  const HostProblem& host() const { return problem_; }
  const Matrix& a() const { return a_; }
  const Matrix& b() const { return b_; }

  /// Times and checks a trial. Weft is the contestant "weft" and comes first; the figure's other
  /// contestants are shown over it. An exception is recorded as a failure.
  void time(const std::string& figure, const std::string& contestant, const Trial& trial);
  /// Adds the contestant "copy": a plain copy whose reads and writes come to `bytes` together.
  void time_copy(const std::string& figure, std::size_t bytes);

  std::vector<Timing> timings;
  std::vector<std::string> failures;

 private:
  std::string name_;
  HostProblem problem_;
  const Settings& settings_;
  int threads_;
  Matrix a_;
  Matrix b_;
};

/// A constant of this type at namespace scope registers an operation.
struct Operation {
  using Run = void (*)(Contest&);
  Operation(const char* name, Run run) { all()[name] = run; }
  static std::map<std::string, Run>& all();
};

Matrix to_device(const HostMatrix& matrix);
Matrix to_device(weft::gallery::Matrix matrix);

/// The same arrays, for peers and checks.
Csr as_csr(const Matrix& matrix);

/// Spoils a result, whose arrays the warm allocator will hand to the next call, and frees it.
void discard(Matrix& matrix);

/// Throws WrongResult unless the patterns are the same, in the same order, and each value is within
/// `tolerance` times the expected one.
void expect_equal(const Csr& actual, const Csr& expected, double tolerance = 0);

/// The same for two arrays in the execution space's memory. `what` names an element.
void expect_equal(const char* what, const int* actual, const int* expected, std::int64_t length);
void expect_equal(const char* what, const double* actual, const double* expected,
                  std::int64_t length, double tolerance = 0);

}  // namespace bench::ops
