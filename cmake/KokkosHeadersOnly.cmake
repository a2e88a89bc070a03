# Stands in for Kokkos's package file in scripts/check-device.sh, which puts it beside a copy of
# Kokkos's headers that has CUDA switched on. Code compiles against it, and cannot link.

find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(CUDAToolkit REQUIRED)
set(Kokkos_ENABLE_OPENMP ON)
set(Kokkos_ENABLE_CUDA ON)

add_library(Kokkos::kokkos INTERFACE IMPORTED)
target_include_directories(Kokkos::kokkos INTERFACE ${CMAKE_CURRENT_LIST_DIR}/include)
target_compile_definitions(Kokkos::kokkos INTERFACE KOKKOS_DEPENDENCE)
target_compile_features(Kokkos::kokkos INTERFACE cxx_std_20)
target_link_libraries(Kokkos::kokkos INTERFACE OpenMP::OpenMP_CXX CUDA::cudart)
