#pragma once

#include "settings.hpp"

#include <functional>
#include <optional>

namespace bench {

/// Fills in `settings`. Returns an exit status if there is nothing to run: after --help or --list,
/// or a mistake, all of which it prints.
std::optional<int> parse_command_line(int argc, char** argv, Settings& settings);

/// The same for weft_bench_ops. `operations` comes with every name, and is left with those chosen.
std::optional<int> parse_operations_command_line(int argc, char** argv, Settings& settings,
                                                 std::vector<std::string>& operations);

struct Benchmark {
  /// Gets the arguments that are not Kokkos's.
  std::function<std::optional<int>(int argc, char** argv)> parse;
  /// Gets Kokkos's, and returns the number of cases with a failure.
  std::function<int(const std::vector<std::string>&)> run;
};

/// A benchmark's main: starts the warm allocator, prints any error, and returns the exit status.
int run_benchmark(const char* program, int argc, char** argv, const Benchmark& benchmark);

}  // namespace bench
