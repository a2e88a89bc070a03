// Times Weft against Tpetra on the operators of MueLu's hierarchies, and MueLu's whole set-up with
// and without Weft. Communication and fill completion count. The contestants take turns, a sample
// is the slowest rank's time, and a figure is the median.
#include "platform/allocator.hpp"
#include "sampling.hpp"

#include <gallery/pde.hpp>
#include <weft/interop/tpetra.hpp>

#include <Teuchos_CommandLineProcessor.hpp>
#include <TpetraExt_MatrixMatrix.hpp>
#include <TpetraExt_TripleMatrixMultiply.hpp>
#include <Tpetra_Core.hpp>

#include <chrono>
#include <cstdio>
#include <ctime>

namespace {

using Matrix = weft::gallery::TpetraMatrix;
using Result = Teuchos::RCP<Matrix>;
using Call = std::function<void()>;

struct Settings {
  std::string problem = "all";
  double size = 1;
  int samples = 7;
  bool warm = true;
  bool wall_clock = true;
};

/// One library's way to make a result, and to refill the one that it made.
struct Method {
  std::function<Result()> first;
  std::function<void(Matrix&)> reuse;
  /// Makes the result for `reuse`, if `first` does not.
  std::function<Result()> plan = first;
};

/// Milliseconds.
struct Times {
  double tpetra_first = 0, weft_first = 0, tpetra_reuse = 0, weft_reuse = 0;
};

bool is_root() {
  return Tpetra::getDefaultComm()->getRank() == 0;
}

double time_call(const Call& call, const Settings& settings) {
  const auto now = [&] {
    if (!settings.wall_clock) return 1e3 * double(std::clock()) / CLOCKS_PER_SEC;
    const auto since = std::chrono::steady_clock::now().time_since_epoch();
    return std::chrono::duration<double, std::milli>(since).count();
  };
  const auto comm = Tpetra::getDefaultComm();
  comm->barrier();
  const double start = now();
  call();
  Kokkos::fence();
  double slowest = 0;
  Teuchos::reduceAll(*comm, Teuchos::REDUCE_MAX, now() - start, Teuchos::outArg(slowest));
  return slowest;
}

std::vector<double> time_in_turns(const std::vector<Call>& calls, const Settings& settings) {
  std::vector<std::vector<double>> samples(calls.size());
  for (const Call& call : calls) call();
  for (int round = 0; round < settings.samples; ++round) {
    for (std::size_t k = 0; k < calls.size(); ++k) {
      samples[k].push_back(time_call(calls[k], settings));
    }
  }
  std::vector<double> medians(calls.size());
  std::transform(samples.begin(), samples.end(), medians.begin(), bench::median);
  return medians;
}

/// Patterns may differ, since Tpetra skips stored zeros, so this compares the action on a vector.
void require_same(const Matrix& actual, const Matrix& expected) {
  Tpetra::Vector<double> x(expected.getDomainMap()), y(expected.getRangeMap());
  x.randomize();
  expected.apply(x, y);
  const double scale = y.norm2();
  actual.apply(x, y, Teuchos::NO_TRANS, 1, -1);
  if (!(y.norm2() <= 1e-10 * scale)) throw std::runtime_error("the libraries' results differ");
}

/// Tpetra counts with the fastest of its methods.
Times compare(const Method& weft, std::vector<Method> methods, const Settings& settings) {
  methods.insert(methods.begin(), weft);
  std::vector<Result> kept;
  std::vector<Call> firsts, reuses;
  for (const Method& method : methods) {
    const Result C = kept.emplace_back(method.plan());
    firsts.emplace_back([&method] { method.first(); });
    reuses.emplace_back([&method, C] { method.reuse(*C); });
  }
  const auto first = time_in_turns(firsts, settings);
  const auto reuse = time_in_turns(reuses, settings);
  require_same(*weft.first(), *kept.back());
  for (const Result& C : kept) require_same(*C, *kept.back());
  return {*std::min_element(first.begin() + 1, first.end()), first[0],
          *std::min_element(reuse.begin() + 1, reuse.end()), reuse[0]};
}

/// Tpetra fills a new matrix and refills a finished one with the same call.
Method with_tpetra(const Teuchos::RCP<const Matrix::map_type>& rows,
                   const std::function<void(Matrix&)>& fill) {
  return {[=] {
            const Result C = Teuchos::rcp(new Matrix(rows, 0));
            fill(*C);
            return C;
          },
          fill};
}

Method tpetra_product(const Matrix& A, const Matrix& B) {
  return with_tpetra(A.getRowMap(),
                     [&](Matrix& C) { Tpetra::MatrixMatrix::Multiply(A, false, B, false, C); });
}

Times compare_multiply(const Matrix& A, const Matrix& B, const Settings& settings) {
  weft::tpetra::Handle<Matrix> handle;
  return compare({[&] { return weft::tpetra::multiply(A, B); },
                  [&](Matrix& C) { multiply_numeric(handle, A, B, C); },
                  [&] { return multiply_symbolic(handle, A, B); }},
                 {tpetra_product(A, B)}, settings);
}

Times compare_ptap(const Matrix& A, const Matrix& P, const Settings& settings) {
  Method triple = with_tpetra(P.getDomainMap(), [&](Matrix& C) {
    if (C.isFillComplete()) C.resumeFill();
    Tpetra::TripleMatrixMultiply::MultiplyRAP(P, true, A, false, P, false, C);
  });
  // On several ranks the triple product of Trilinos 16.1 crashes when it is given a finished C.
  if (A.getComm()->getSize() > 1) triple.reuse = [first = triple.first](Matrix&) { first(); };
  const Method ap = tpetra_product(A, P);
  const Result kept_ap = ap.first();
  const Method two_products = with_tpetra(P.getDomainMap(), [&](Matrix& C) {
    const bool refills = C.isFillComplete();
    if (refills) ap.reuse(*kept_ap);
    Tpetra::MatrixMatrix::Multiply(P, true, refills ? *kept_ap : *ap.first(), false, C);
  });
  weft::tpetra::Handle<Matrix> handle;
  return compare(
      {[&] { return weft::tpetra::ptap(A, P); }, [&](Matrix& C) { ptap_numeric(handle, A, P, C); },
       [&] { return ptap_symbolic(handle, A, P); }},
      {triple, two_products}, settings);
}

void print_row(const std::string& what, const std::string& level, const Times& t) {
  if (!is_root()) return;
  std::printf("%-7s %5s | %9.3f %9.3f %6.2f | %9.3f %9.3f %6.2f\n", what.c_str(), level.c_str(),
              t.tpetra_first, t.weft_first, t.tpetra_first / t.weft_first, t.tpetra_reuse,
              t.weft_reuse, t.tpetra_reuse / t.weft_reuse);
  std::fflush(stdout);
}

void time_products(weft::gallery::Hierarchy& hierarchy, const Settings& settings) {
  for (const std::string what : {"A*P", "R*(AP)", "ptap"}) {
    Times all;
    for (int level = 0; level + 1 < hierarchy.GetNumLevels(); ++level) {
      const Result A = weft::gallery::matrix_of(hierarchy, level, "A");
      const Result P = weft::gallery::matrix_of(hierarchy, level + 1, "P");
      const Result R = weft::gallery::matrix_of(hierarchy, level + 1, "R");
      const Times t = what == "ptap" ? compare_ptap(*A, *P, settings)
                      : what == "A*P"
                          ? compare_multiply(*A, *P, settings)
                          : compare_multiply(*R, *tpetra_product(*A, *P).first(), settings);
      print_row(what, std::to_string(level), t);
      all = {all.tpetra_first + t.tpetra_first, all.weft_first + t.weft_first,
             all.tpetra_reuse + t.tpetra_reuse, all.weft_reuse + t.weft_reuse};
    }
    print_row(what, "all", all);
  }
}

/// Its reuse keeps the tentative prolongators and every pattern, and computes all values again.
void time_set_up(const weft::gallery::Pde& pde, const Teuchos::ParameterList& list,
                 const Settings& settings) {
  const auto first =
      time_in_turns({[&] { pde.set_up(list, false); }, [&] { pde.set_up(list, true); }}, settings);
  const auto reusing = Teuchos::ParameterList(list).set("reuse: type", "tP");
  const auto theirs = pde.set_up(reusing, false), ours = pde.set_up(reusing, true);
  const auto reuse =
      time_in_turns({[&] { pde.repeat(*theirs); }, [&] { pde.repeat(*ours); }}, settings);
  print_row("set-up", "all", {first[0], first[1], reuse[0], reuse[1]});
  const int cycles[] = {pde.count_cycles(*theirs), pde.count_cycles(*ours)};
  if (is_root()) std::printf("V-cycles: %d without Weft, %d with it\n\n", cycles[0], cycles[1]);
}

void run(const std::string& name, int edge, const Settings& settings) {
  const weft::gallery::Pde pde(name, std::max(4, int(edge * std::cbrt(settings.size))));
  const auto list = Teuchos::ParameterList().set("coarse: max size", 100);
  const auto hierarchy = pde.set_up(list, false);
  if (is_root()) {
    std::printf("%s on %d ranks; rows:", name.c_str(), Tpetra::getDefaultComm()->getSize());
    for (int level = 0; level < hierarchy->GetNumLevels(); ++level) {
      std::printf(" %zu", weft::gallery::matrix_of(*hierarchy, level, "A")->getGlobalNumRows());
    }
    std::printf("\n%-7s %5s | %9s %9s %6s | %9s %9s %6s\n", "ms", "level", "Tpetra", "Weft",
                "speed", "reuse", "Weft", "speed");
  }
  time_products(*hierarchy, settings);
  time_set_up(pde, list, settings);
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  Teuchos::CommandLineProcessor options(false);
  options.setOption("problem", &settings.problem, "Laplace3D, Brick3D, Elasticity3D or all");
  options.setOption("size", &settings.size, "Scales the number of rows");
  options.setOption("samples", &settings.samples, "Timed calls for each figure");
  options.setOption("warm", "cold", &settings.warm, "Whether the C library keeps its heap");
  options.setOption("wall-clock", "cpu-time", &settings.wall_clock, "The clock");
  const auto parsed = options.parse(argc, argv);
  if (parsed != options.PARSE_SUCCESSFUL) return parsed == options.PARSE_HELP_PRINTED ? 0 : 2;

  std::vector<std::pair<std::string, int>> problems{
      {"Laplace3D", 64}, {"Brick3D", 64}, {"Elasticity3D", 30}};
  std::erase_if(problems, [&](const auto& problem) {
    return settings.problem != "all" && settings.problem != problem.first;
  });
  if (problems.empty() || settings.samples < 1 || !(settings.size > 0 && settings.size <= 1e6)) {
    std::fputs("Give a problem from --help, at least one sample, and a size up to 1e6\n", stderr);
    return 2;
  }
  if (settings.warm) bench::start_warm_allocator();
  const Tpetra::ScopeGuard tpetra(&argc, &argv);
  for (const auto& [name, edge] : problems) run(name, edge, settings);
}
