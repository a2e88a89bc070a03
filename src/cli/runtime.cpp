// Starts Kokkos, and describes the build.
#include <cli/commands.hpp>
#include <cli/report.hpp>
#include <weft/version.hpp>

#include <Kokkos_Core.hpp>

#include <cstdlib>

namespace weft::cli {

void with_kokkos(const std::function<void()>& command) {
  // Kokkos's advice on thread binding would open every run, on standard output in some versions.
  setenv("KOKKOS_DISABLE_WARNINGS", "1", 0);
  const Kokkos::ScopeGuard kokkos;
  command();
}

std::string version_text() {
  const auto words = [](const std::vector<std::string>& list) {
    std::string text;
    for (const std::string& word : list) text.append(text.empty() ? "" : " ").append(word);
    return text;
  };
  const BuildInfo& build = build_info();
  Table table;
  table.add("Weft", build.version);
  table.add("Kokkos", build.kokkos_version);
  table.add("spaces", words(build.spaces));
  table.add("runs on", Kokkos::DefaultExecutionSpace::name());
  table.add("back ends", words(build.backends));
  table.add("scalars", words(build.scalars));
  table.add("indices", words(build.indices));
  std::string text = table.text();
  text.pop_back();  // CLI11 ends the last line.
  return text;
}

}  // namespace weft::cli
