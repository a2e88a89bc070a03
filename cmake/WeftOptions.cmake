# Build options, and the compiler settings that every Weft target shares.

option(Weft_ENABLE_TOOL "Build the weft command-line tool" ${PROJECT_IS_TOP_LEVEL})
option(Weft_ENABLE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(Weft_ENABLE_BENCHMARK "Build the benchmark" ${PROJECT_IS_TOP_LEVEL})
option(Weft_ENABLE_EXAMPLE "Build the example" ${PROJECT_IS_TOP_LEVEL})
option(Weft_ENABLE_TRILINOS_PROGRAMS "Build the tests, benchmark and example on Tpetra and MueLu" OFF)
option(Weft_ENABLE_INSTALL "Generate install rules" ${PROJECT_IS_TOP_LEVEL})
option(Weft_ENABLE_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# weft_instantiate says "class" of a struct too, which is valid.
function(weft_strict_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-mismatched-tags
                         $<$<BOOL:${Weft_ENABLE_WERROR}>:-Werror>)
endfunction()

# Sends a target that includes no Kokkos header to the host compiler, which is several times as fast
# as nvcc.
function(weft_without_kokkos target)
  if(CMAKE_CXX_COMPILER MATCHES "nvcc_wrapper$")
    target_compile_options(${target} PRIVATE --host-only)
  endif()
endfunction()
