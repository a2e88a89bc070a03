#include "command_line.hpp"
#include "contestants/contestant.hpp"
#include "report/json.hpp"
#include "report/table.hpp"
#include "run_case.hpp"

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
  bench::Settings settings;
  return bench::run_benchmark(
      "weft_bench", argc, argv,
      {[&](int count, char** words) { return parse_command_line(count, words, settings); },
       [&](const auto& kokkos_arguments) { return bench::run(settings, kokkos_arguments); }});
}
