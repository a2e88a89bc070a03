// weft_bench_ops: a line for each case and operation as it ends, then each ratio's mean.
#include "command_line.hpp"
#include "inputs/selection.hpp"
#include "ops/contest.hpp"
#include "platform/affinity.hpp"
#include "platform/allocator.hpp"
#include "report/text.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <iostream>

namespace bench::ops {
namespace {

/// Others' times over Weft's, by "operation figure contestant".
using Ratios = std::map<std::string, std::vector<double>>;

void report(const std::string& operation, const Contest& contest, Ratios& ratios) {
  if (contest.timings.empty() && contest.failures.empty()) return;
  std::cout << std::left << std::setw(14) << printable(contest.name()) << ' ' << std::setw(10)
            << operation;
  for (const Timing& own : contest.timings) {
    if (own.contestant != "weft") continue;
    std::cout << " | " << own.figure << ' ' << number(own.ms);
    for (const Timing& other : contest.timings) {
      if (other.figure != own.figure || &other == &own) continue;
      std::cout << ' ' << other.contestant << ' ' << number(other.ms / own.ms) << 'x';
      ratios[operation + ' ' + own.figure + ' ' + other.contestant].push_back(other.ms / own.ms);
    }
  }
  for (const Timing& timing : contest.timings) {
    if (timing.kernels.empty()) continue;
    std::cout << "\n  " << timing.figure << ' ' << kernel_line(timing.kernels);
  }
  for (const std::string& failure : contest.failures) {
    std::cout << "\n  FAILED " << printable(failure);
  }
  std::cout << std::endl;
}

void print_means(const Ratios& ratios) {
  for (const auto& [name, list] : ratios) {
    double logarithms = 0;
    for (const double ratio : list) logarithms += std::log(ratio);
    std::cout << "= " << std::setw(36) << name << number(std::exp(logarithms / double(list.size())))
              << "x over " << list.size() << ", worst " << number(std::ranges::min(list)) << "x\n";
  }
}

HostProblem load_sorted(const Source& source, const Settings& settings) {
  [[maybe_unused]] const UnpinnedThreads unpinned;
  return with_sorted_rows(load(source, settings));
}

/// False after any failure.
bool run_operations(Contest contest, const std::vector<std::string>& operations, Ratios& ratios) {
  bool passed = true;
  for (const std::string& operation : operations) {
    try {
      Operation::all().at(operation)(contest);
    } catch (const std::exception& error) {
      contest.failures.emplace_back(error.what());
    }
    report(operation, contest, ratios);
    passed = passed && contest.failures.empty();
    contest.timings.clear();
    contest.failures.clear();
    release_cached_blocks();
  }
  return passed;
}

int run(const Settings& settings, const std::vector<std::string>& operations,
        const std::vector<std::string>& kokkos_arguments) {
  const std::vector<Source> sources = select_cases(settings, {});
  const Runtime runtime(kokkos_arguments);
  std::cout << describe_run(runtime.machine(), settings)
            << "\nAfter each bar: Weft's ms, then others' times over it.\n";
  Ratios ratios;
  int failed = 0;
  for (const Source& source : sources) {
    try {
      const int threads = runtime.machine().host_threads;
      failed += int(!run_operations({source.name, load_sorted(source, settings), settings, threads},
                                    operations, ratios));
    } catch (const NeedsComplex&) {
      std::cout << printable(source.name) << " skipped: it is complex\n";
    } catch (const std::exception& error) {
      std::cout << printable(source.name + " FAILED " + error.what()) << '\n';
      ++failed;
    }
  }
  print_means(ratios);
  return failed;
}

}  // namespace
}  // namespace bench::ops

int main(int argc, char** argv) {
  bench::Settings settings;
  settings.cases = {"poisson_ap", "scattered", "rmat_dense"};
  settings.time_cap_s = 0.5;
  std::vector<std::string> operations;
  for (const auto& [name, run] : bench::ops::Operation::all()) operations.push_back(name);
  const auto parse = [&](int count, char** words) {
    return parse_operations_command_line(count, words, settings, operations);
  };
  const auto run = [&](const std::vector<std::string>& kokkos_arguments) {
    return bench::ops::run(settings, operations, kokkos_arguments);
  };
  return bench::run_benchmark("weft_bench_ops", argc, argv, {parse, run});
}
