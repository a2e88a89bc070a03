// Starts Kokkos, and describes the build.
#include <cli/build_lists.hpp>
#include <cli/commands.hpp>
#include <cli/report.hpp>
#include <weft/config.hpp>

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
  Table table;
  table.add("Weft", WEFT_VERSION);
  table.add("Kokkos", std::to_string(KOKKOS_VERSION / 10000) + "." +
                          std::to_string(KOKKOS_VERSION / 100 % 100) + "." +
                          std::to_string(KOKKOS_VERSION % 100));
  table.add("spaces", WEFT_SPACE_LIST);
  table.add("runs on", Kokkos::DefaultExecutionSpace::name());
  std::string backends = to_string(Backend::native);
#ifdef WEFT_ENABLE_CUSPARSE
  backends.append(" ").append(to_string(Backend::cusparse));
#endif
  table.add("back ends", backends);
  table.add("scalars", WEFT_SCALAR_LIST);
  table.add("indices", WEFT_INDEX_LIST);
  std::string text = table.text();
  text.pop_back();  // CLI11 ends the last line.
  return text;
}

}  // namespace weft::cli
