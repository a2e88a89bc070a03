// The library describes itself as its headers and Kokkos do.
#include <weft/config.hpp>
#include <weft/version.hpp>

#include <gtest/gtest.h>
#include <Kokkos_Core.hpp>

#include <algorithm>

namespace weft::test {
namespace {

bool has(const std::vector<std::string>& list, const std::string& name) {
  return std::find(list.begin(), list.end(), name) != list.end();
}

TEST(BuildInfo, AgreesWithTheHeaders) {
  const BuildInfo& build = build_info();
  EXPECT_EQ(build.version, std::to_string(WEFT_VERSION_MAJOR) + "." +
                               std::to_string(WEFT_VERSION_MINOR) + "." +
                               std::to_string(WEFT_VERSION_PATCH));
  EXPECT_EQ(std::stoi(build.kokkos_version), KOKKOS_VERSION / 10000);
  EXPECT_TRUE(has(build.spaces, Kokkos::DefaultExecutionSpace::name()));
  EXPECT_TRUE(has(build.backends, "native"));
#ifdef WEFT_HAS_DOUBLE
  EXPECT_TRUE(has(build.scalars, "double"));
#endif
#ifdef WEFT_HAS_64_32
  EXPECT_TRUE(has(build.indices, "64_32"));
#else
  EXPECT_FALSE(has(build.indices, "64_32"));
#endif
}

}  // namespace
}  // namespace weft::test
