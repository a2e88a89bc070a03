# The example in a project that builds Weft's sources as part of its own.
cmake_minimum_required(VERSION 3.22)
project(WeftParent LANGUAGES CXX)
set(CMAKE_CXX_EXTENSIONS OFF)  # As Kokkos asks.
enable_testing()

find_package(Kokkos REQUIRED)
set(Weft_SCALARS double CACHE STRING "")
set(Weft_INDICES 32_32 CACHE STRING "")
set(WEFT_CLONE ${CMAKE_CURRENT_SOURCE_DIR}/../.. CACHE PATH "A clone of Weft")
add_subdirectory(${WEFT_CLONE} weft)

add_subdirectory(.. example)
