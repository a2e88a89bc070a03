#include <iostream>
#include <weft/version.hpp>

int main() {
  const weft::BuildInfo& build = weft::build_info();
  std::cout << "Weft " << build.version << " on Kokkos " << build.kokkos_version << " with";
  for (const std::string& space : build.spaces) std::cout << " " << space;
  std::cout << "\n";
}
