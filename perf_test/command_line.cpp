#include "command_line.hpp"

#include "contestants/contestant.hpp"
#include "platform/allocator.hpp"

#include <gallery/cases.hpp>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <cstdio>
#include <iostream>

namespace bench {
namespace {

void list_cases() {
  for (const auto& known : weft::gallery::cases()) {
    std::printf("%-16s%-10s%s\n", std::string(known.name).c_str(),
                std::string(to_string(known.group)).c_str(),
                std::string(known.description).c_str());
  }
}

/// The command line's name for a figure: one word asks for both sizes.
std::string option_name(Figure figure) {
  return is_size(figure) ? "memory" : to_string(figure);
}

CLI::Option* add_list(CLI::App& app, const std::string& flags, std::vector<std::string>& list,
                      const std::string& help) {
  return app.add_option(flags, list, help)
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(std::vector<std::string>(list)));
}

/// Adds the options that both benchmarks have, and parses.
std::optional<int> parse(CLI::App& app, int argc, char** argv, Settings& settings) {
  bool list = false;
  app.add_option("cases", settings.cases,
                 "Case names; groups (large, small, held-out, tiny, files, all); .mtx files; "
                 "folders of them")
      ->capture_default_str();
  app.add_flag("--list", list, "List the generated cases");
  app.add_option("--matrices", settings.matrices,
                 "A folder whose .mtx files can then be chosen by name or group")
      ->check(CLI::ExistingDirectory);
  app.add_option("--size", settings.size, "Scales the generated cases' products, such as 0.1 or 10")
      ->check(CLI::Range(1e-9, 1e6));
  auto* repetitions =
      app.add_option("-r,--repetitions", settings.repetitions,
                     "Timed calls after the warm-up; by default 5, or more of a quick call")
          ->check(CLI::Range(1, 1'000'000));
  app.add_option("--time-cap", settings.time_cap_s,
                 "Seconds after which a contestant stops repeating a figure")
      ->check(CLI::Range(0.0, 1e6))
      ->capture_default_str();
  auto* kernels = app.add_flag("--kernels", settings.kernels,
                               "Also time each of Weft's kernels, in one extra call");
  app.add_flag("--once", settings.once, "Make each call once, with no warm-up, for a profiler")
      ->excludes(repetitions)
      ->excludes(kernels);
  app.footer("Options that start with --kokkos- go to Kokkos, such as --kokkos-num-threads=2.");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error);
  }
  if (list) {
    list_cases();
    return 0;
  }
  return std::nullopt;
}

}  // namespace

std::optional<int> parse_command_line(int argc, char** argv, Settings& settings) {
  const std::map<std::string, ScalarType> scalars{{"float", ScalarType::real32},
                                                  {"double", ScalarType::real64},
                                                  {"complex_float", ScalarType::complex32},
                                                  {"complex_double", ScalarType::complex64}};
  std::vector<std::string> figures;
  for (const Figure figure : all_figures) {
    if (figure != Figure::plan) figures.push_back(option_name(figure));
  }
  std::vector<std::string> contestants;
  for (const Entrant& entrant : entrants()) contestants.push_back(entrant.name);

  CLI::App app("Times Weft's SpGEMM beside other libraries, and checks every result.");
  add_list(app, "-c,--contestants", contestants, "Comma-separated; all by default");
  add_list(app, "-f,--figures", figures, "Comma-separated; all by default");
  app.add_option("--scalar", settings.scalar, "The type of the values")
      ->check(CLI::IsMember(scalars))
      ->capture_default_str();
  app.add_option("--indices", settings.indices, "Offset and ordinal widths")
      ->check(CLI::IsMember({"32_32", "64_32", "64_64"}))
      ->capture_default_str();
  app.add_option("--memory-budget", settings.memory_budget, "Weft's budget, such as 500MB")
      ->transform(CLI::AsSizeValue(true));
  app.add_flag("!--no-check", settings.check, "Do not check the results, for a profiler");
  app.add_option("--published", settings.published, "A TSV file of published times to compare with")
      ->check(CLI::ExistingFile);
  app.add_option("--json", settings.json, "Write the results to this file, after each case");
  if (const auto status = parse(app, argc, argv, settings)) return status;

  settings.types = {scalars.at(settings.scalar), settings.indices != "32_32",
                    settings.indices == "64_64"};
  for (const Figure figure : all_figures) {
    if (std::ranges::count(figures, option_name(figure)) > 0) settings.figures.insert(figure);
  }
  for (const Entrant& entrant : entrants()) {
    if (std::ranges::count(contestants, entrant.name) > 0) {
      settings.contestants.push_back(entrant.name);
    }
  }
  return std::nullopt;
}

std::optional<int> parse_operations_command_line(int argc, char** argv, Settings& settings,
                                                 std::vector<std::string>& operations) {
  CLI::App app("Times Weft's other operations beside other libraries, and checks every result.");
  add_list(app, "-o,--operations", operations, "Comma-separated; all by default");
  return parse(app, argc, argv, settings);
}

int run_benchmark(const char* program, int argc, char** argv, const Benchmark& benchmark) {
  start_warm_allocator();
  try {
    char** const ours = std::stable_partition(argv + 1, argv + argc, [](std::string_view argument) {
      return !argument.starts_with("--kokkos-");
    });
    if (const auto status = benchmark.parse(int(ours - argv), argv)) return *status;
    const int failed = benchmark.run({ours, argv + argc});
    if (failed == 0) return 0;
    std::cerr << program << ": failures in " << failed << (failed == 1 ? " case\n" : " cases\n");
  } catch (const std::exception& error) {
    std::cerr << program << ": " << error.what() << '\n';
  }
  return 1;
}

}  // namespace bench
