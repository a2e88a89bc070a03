// What the library that a program has linked or loaded holds. The macros of <weft/config.hpp> tell
// the same of the headers that it was compiled with.
#pragma once

#include <string>
#include <vector>

namespace weft {

struct BuildInfo {
  std::string version;                ///< "0.1.0"
  std::string kokkos_version;         ///< "4.5.1"
  std::vector<std::string> spaces;    ///< "Serial", "Cuda"
  std::vector<std::string> backends;  ///< "native", "cusparse"
  std::vector<std::string> scalars;   ///< "double", "complex_float"
  std::vector<std::string> indices;   ///< The bits of offset and ordinal: "64_32"
};

/// Needs neither a GPU nor Kokkos::initialize.
const BuildInfo& build_info();

}  // namespace weft
