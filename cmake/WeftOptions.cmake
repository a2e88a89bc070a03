# Build options, and the compiler settings that every Weft target shares.

option(Weft_ENABLE_TOOL "Build the weft command-line tool" ${PROJECT_IS_TOP_LEVEL})
option(Weft_ENABLE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(Weft_ENABLE_BENCHMARK "Build the benchmark" ${PROJECT_IS_TOP_LEVEL})
option(Weft_ENABLE_EXAMPLE "Build the example" ${PROJECT_IS_TOP_LEVEL})
option(Weft_ENABLE_TRILINOS_PROGRAMS "Build the tests, benchmark and example on Tpetra and MueLu" OFF)
option(Weft_ENABLE_INSTALL "Generate install rules" ${PROJECT_IS_TOP_LEVEL})
option(Weft_ENABLE_WERROR "Treat compiler warnings as errors" OFF)
option(Weft_ENABLE_SANITIZERS "Check addresses and undefined behaviour at run time" OFF)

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

# The library and whatever links it are checked. The tests' oracles do not link it, and stay fast.
set(WEFT_SANITIZER_FLAGS "")
if(Weft_ENABLE_SANITIZERS)
  set(WEFT_SANITIZER_FLAGS -fsanitize=address,undefined -fno-sanitize-recover=all)
endif()
function(weft_sanitize target)
  target_compile_options(${target} PUBLIC ${WEFT_SANITIZER_FLAGS})
  target_link_options(${target} PUBLIC ${WEFT_SANITIZER_FLAGS})
  if(Weft_ENABLE_SANITIZERS AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # The checks mislead the warnings that follow the flow of data.
    target_compile_options(${target} PUBLIC -Wno-maybe-uninitialized -Wno-array-bounds -Wno-nonnull
                                            -Wno-stringop-overflow -Wno-stringop-overread)
  endif()
endfunction()

# Sends a target that includes no Kokkos header to the host compiler, which is several times as fast
# as nvcc.
function(weft_without_kokkos target)
  if(CMAKE_CXX_COMPILER MATCHES "nvcc_wrapper$")
    target_compile_options(${target} PRIVATE --host-only)
  endif()
endfunction()
