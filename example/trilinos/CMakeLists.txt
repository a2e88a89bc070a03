# Builds as part of Weft, or alone against an installed Weft and the Trilinos that has its Kokkos.
cmake_minimum_required(VERSION 3.22)
project(WeftTrilinosExample LANGUAGES CXX)
set(CMAKE_CXX_EXTENSIONS OFF)  # As Kokkos asks.

if(PROJECT_IS_TOP_LEVEL)
  find_package(Trilinos 16 REQUIRED COMPONENTS MueLu Galeri)
  find_package(Weft 0.1 REQUIRED)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI REQUIRED COMPONENTS CXX)
endif()

add_executable(weft_muelu_example muelu.cpp)
target_link_libraries(weft_muelu_example PRIVATE Weft::weft MueLu::all_libs Galeri::all_libs
                                                 MPI::MPI_CXX)

if(PROJECT_IS_TOP_LEVEL)
  enable_testing()
  add_test(NAME muelu_example COMMAND weft_muelu_example --edge=16)
endif()
