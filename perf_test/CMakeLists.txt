if(Weft_ENABLE_TRILINOS_PROGRAMS)
  add_subdirectory(trilinos)
endif()

find_package(CLI11 REQUIRED)
find_package(nlohmann_json QUIET)
if(NOT nlohmann_json_FOUND)
  message(STATUS "Weft: no benchmark, since nlohmann_json was not found")
  return()
endif()

add_library(weft_bench_plain OBJECT
  check/reference.cpp command_line.cpp contestants/contestant.cpp inputs/host_problem.cpp
  inputs/published.cpp inputs/selection.cpp measure.cpp platform/allocator.cpp report/json.cpp
  report/summary.cpp report/table.cpp report/text.cpp run_case.cpp sampling.cpp)
target_include_directories(weft_bench_plain PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(weft_bench_plain PUBLIC weft_gallery
                                       PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
weft_without_kokkos(weft_bench_plain)
# These take no time to run, but long to optimise.
set_source_files_properties(command_line.cpp report/json.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_library(weft_bench_harness STATIC
  check/checker.cpp contestants/weft.cpp inputs/read_problem.cpp inputs/upload.cpp
  platform/runtime.cpp)
target_link_libraries(weft_bench_harness PUBLIC weft_bench_plain Weft::weft)

add_executable(weft_bench main.cpp)
target_link_libraries(weft_bench PRIVATE weft_bench_harness)

foreach(target weft_bench_plain weft_bench_harness weft_bench)
  weft_strict_warnings(${target})
endforeach()

if("Cuda" IN_LIST WEFT_DEVICE_SPACES)
  find_package(CUDAToolkit REQUIRED)
  target_sources(weft_bench_plain PRIVATE platform/device_cache.cpp)
  target_compile_definitions(weft_bench_plain PUBLIC WEFT_BENCH_DEVICE_CACHE)
  target_link_libraries(weft_bench_plain PRIVATE CUDA::cudart)
  target_link_options(weft_bench_harness INTERFACE -Wl,--wrap=cudaMalloc -Wl,--wrap=cudaFree
                      -Wl,--wrap=cudaMemGetInfo)
endif()

include(peers.cmake)

if("double" IN_LIST Weft_SCALARS AND "32_32" IN_LIST Weft_INDICES)
  add_subdirectory(ops)
endif()

if(Weft_ENABLE_TESTS)
  add_subdirectory(test)
endif()
