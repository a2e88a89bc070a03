#include <weft/version.hpp>

#include <weft/build_lists.hpp>
#include <weft/config.hpp>
#include <weft/core/backend.hpp>

#include <Kokkos_Macros.hpp>

namespace weft {
namespace {

BuildInfo describe_build() {
  BuildInfo build;
  build.version = WEFT_VERSION;
  build.kokkos_version = std::to_string(KOKKOS_VERSION / 10000) + "." +
                         std::to_string(KOKKOS_VERSION / 100 % 100) + "." +
                         std::to_string(KOKKOS_VERSION % 100);
  for (const char* space : {WEFT_SPACE_LIST}) build.spaces.emplace_back(space);
  for (const char* scalar : {WEFT_SCALAR_LIST}) build.scalars.emplace_back(scalar);
  for (const char* widths : {WEFT_INDEX_LIST}) build.indices.emplace_back(widths);
  build.backends.emplace_back(to_string(Backend::native));
#ifdef WEFT_ENABLE_CUSPARSE
  build.backends.emplace_back(to_string(Backend::cusparse));
#endif
  return build;
}

}  // namespace

const BuildInfo& build_info() {
  static const BuildInfo build = describe_build();
  return build;
}

}  // namespace weft
