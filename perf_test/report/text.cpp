#include "report/text.hpp"

#include <cctype>
#include <iomanip>
#include <sstream>

namespace bench {

std::string number(double value) {
  std::ostringstream text;
  int decimals = 4;
  for (double limit = 0.09995; decimals > 0 && value >= limit; limit *= 10) --decimals;
  text << std::fixed << std::setprecision(decimals) << value;
  return text.str().substr(decimals == 4 ? 1 : 0);
}

std::string printable(std::string text) {
  for (char& c : text) {
    if (std::iscntrl(static_cast<unsigned char>(c)) != 0) c = '?';
  }
  return text;
}

std::string kernel_line(const std::vector<KernelTime>& kernels) {
  std::string line;
  double total = 0;
  for (const KernelTime& kernel : kernels) {
    std::string_view name = kernel.name;
    for (const std::string_view prefix : {"weft::", "spgemm::"}) {
      if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
    }
    line.append(" ").append(name);
    if (kernel.launches > 1) line.append("*").append(std::to_string(kernel.launches));
    line.append("=").append(number(kernel.ms));
    total += kernel.ms;
  }
  return number(total) + ":" + line;
}

std::string describe_run(const Machine& machine, const Settings& settings) {
  std::ostringstream text;
  text << machine.processor << "; Kokkos " << machine.kokkos_version << ' ' << machine.space << ", "
       << machine.host_threads << " host thread" << (machine.host_threads == 1 ? "" : "s") << "; "
       << settings.scalar << ' ' << settings.indices << "; size " << settings.size;
  return text.str();
}

}  // namespace bench
