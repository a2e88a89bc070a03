# The example in a project that takes an installed Weft as TriBITS does, by its conventions for a
# compliant external package. Neither side needs a TriBITS macro.
cmake_minimum_required(VERSION 3.22)
project(WeftTribitsExample LANGUAGES CXX)
set(CMAKE_CXX_EXTENSIONS OFF)  # As Kokkos asks.

find_package(Weft CONFIG REQUIRED)
if(NOT Weft_IS_TRIBITS_COMPLIANT OR NOT Weft_ENABLE_Kokkos)
  message(FATAL_ERROR "${Weft_DIR} holds no TriBITS-compliant package")
endif()
# A downstream package's own file includes its upstream's again, by this name.
include(${Weft_TRIBITS_COMPLIANT_PACKAGE_CONFIG_FILE})

add_executable(weft_version version.cpp)
target_link_libraries(weft_version PRIVATE Weft::all_libs)

add_executable(weft_example ../square.cpp)
target_link_libraries(weft_example PRIVATE Weft::all_libs)

enable_testing()
add_test(NAME version COMMAND weft_version)
set_tests_properties(version PROPERTIES PASS_REGULAR_EXPRESSION
                     "Weft ${Weft_VERSION} on Kokkos [0-9]")
add_test(NAME example COMMAND weft_example ${CMAKE_CURRENT_SOURCE_DIR}/../laplacian.mtx)
set_tests_properties(example PROPERTIES PASS_REGULAR_EXPRESSION "5 rows and 19 entries")
