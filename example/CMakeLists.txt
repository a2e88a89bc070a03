# Builds as part of Weft, or alone against an installed Weft.
cmake_minimum_required(VERSION 3.22)
project(WeftExample LANGUAGES CXX)
set(CMAKE_CXX_EXTENSIONS OFF)  # As Kokkos asks.

if(PROJECT_IS_TOP_LEVEL)
  find_package(Weft 0.1 REQUIRED)
endif()

add_executable(weft_example square.cpp)
target_link_libraries(weft_example PRIVATE Weft::weft)

enable_testing()
add_test(NAME example COMMAND weft_example ${CMAKE_CURRENT_SOURCE_DIR}/laplacian.mtx)
set_tests_properties(example PROPERTIES PASS_REGULAR_EXPRESSION "5 rows and 19 entries")

add_executable(weft_triangles triangles.cpp)
target_link_libraries(weft_triangles PRIVATE Weft::weft)
add_test(NAME triangles COMMAND weft_triangles ${CMAKE_CURRENT_SOURCE_DIR}/wheel.mtx)
set_tests_properties(triangles PROPERTIES PASS_REGULAR_EXPRESSION "10 edges, 5 triangles")

add_executable(weft_multigrid multigrid.cpp)
target_link_libraries(weft_multigrid PRIVATE Weft::weft)
add_test(NAME multigrid COMMAND weft_multigrid)
set_tests_properties(multigrid PROPERTIES PASS_REGULAR_EXPRESSION
                     "level 3: 9 rows.* 6\\.95019.* 111\\.354.* 737\\.456")

add_executable(pcg pcg.cpp)
target_link_libraries(pcg PRIVATE Weft::weft)
add_test(NAME pcg COMMAND pcg ${CMAKE_CURRENT_SOURCE_DIR}/laplacian.mtx)
add_test(NAME pcg_tiny COMMAND pcg ${CMAKE_CURRENT_SOURCE_DIR}/tiny_values.mtx)
add_test(NAME pcg_shifted COMMAND pcg ${CMAKE_CURRENT_SOURCE_DIR}/kershaw.mtx)
set(converged "residual (0|[0-9.]+e-(09|[1-9][0-9]))\n$")
set_tests_properties(pcg pcg_tiny PROPERTIES PASS_REGULAR_EXPRESSION "iterations 1, ${converged}")
set_tests_properties(pcg_shifted PROPERTIES PASS_REGULAR_EXPRESSION
                     "diagonal times 1\\.256\niterations [1-5], ${converged}")
