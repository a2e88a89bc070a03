#include "command_line.hpp"
#include "contestants/contestant.hpp"
#include "platform/allocator.hpp"
#include "report/json.hpp"
#include "report/table.hpp"
#include "run_case.hpp"

#include <algorithm>
#include <iostream>

namespace bench {
namespace {

/// Returns the number of cases with a failure.
int run(const Settings& settings, const std::vector<std::string>& kokkos_arguments) {
  if (!weft_has(settings.types)) {
    throw std::runtime_error("Weft was built without " + settings.scalar + " and " +
                             settings.indices + "; see Weft_SCALARS and Weft_INDICES");
  }
  const Published published =
      settings.published.empty() ? Published() : read_published(settings.published);
  const std::vector<Source> sources = select_cases(settings, published);

  const Runtime runtime(kokkos_arguments);
  const Table table(settings, std::cout);
  std::vector<CaseRecord> records;
  table.print_head(runtime.machine());
  int failed = 0;
  for (const Source& source : sources) {
    CaseRecord record = run_case(source, settings, runtime.machine().host_threads);
    if (!record.skipped.empty()) {
      table.print_skipped(record);
      continue;
    }
    const bool is_usual_size = !source.path.empty() || settings.size == 1;
    const auto listed = published.find(source.name);
    if (listed != published.end() && record.failures.empty() && is_usual_size) {
      add_published(listed->second, record);
    }
    table.print_case(record);
    failed += int(!failures_of(record).empty());
    records.push_back(std::move(record));
    if (!settings.json.empty()) write_json(settings, runtime.machine(), records);
  }
  if (records.empty()) throw std::runtime_error("no case was run");
  table.print_groups(records);
  return failed;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  bench::start_warm_allocator();
  try {
    char** const ours = std::stable_partition(argv + 1, argv + argc, [](std::string_view argument) {
      return !argument.starts_with("--kokkos-");
    });
    bench::Settings settings;
    if (const auto status = parse_command_line(int(ours - argv), argv, settings)) return *status;
    const int failed = bench::run(settings, {ours, argv + argc});
    if (failed == 0) return 0;
    std::cerr << "weft_bench: failures in " << failed << (failed == 1 ? " case\n" : " cases\n");
  } catch (const std::exception& error) {
    std::cerr << "weft_bench: " << error.what() << '\n';
  }
  return 1;
}
