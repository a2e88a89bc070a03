# The other libraries that the benchmark runs, each if it is found.

set(peers "")
macro(weft_add_peer name target)
  string(TOUPPER ${name} macro_name)
  target_sources(${target} PRIVATE contestants/${name}.cpp)
  target_compile_definitions(weft_bench_plain PRIVATE WEFT_BENCH_${macro_name})
  target_link_libraries(${target} PRIVATE ${ARGN})
  list(APPEND peers ${name})
endmacro()

# CUDA 12 brought ALG2 and ALG3.
if("Cuda" IN_LIST WEFT_DEVICE_SPACES AND TARGET CUDA::cusparse
   AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12)
  weft_add_peer(cusparse weft_bench_plain CUDA::cusparse)
endif()

if(TARGET weft_kokkos_kernels)
  weft_add_peer(kokkos_kernels weft_bench_harness weft_kokkos_kernels)
endif()

if(NOT WEFT_DEVICE_SPACES)
  # Static, and on GNU OpenMP: it then shares Kokkos's threads, and the program can be copied to a
  # machine that has no MKL.
  find_path(MKL_INCLUDE_DIR mkl_spblas.h HINTS ${MKL_ROOT} ENV MKL_ROOT ENV MKLROOT
            PATH_SUFFIXES include include/mkl mkl)
  find_library(MKL_CORE_LIBRARY libmkl_core.a HINTS ${MKL_ROOT} ENV MKL_ROOT ENV MKLROOT
               PATH_SUFFIXES lib lib/intel64)
  if(MKL_INCLUDE_DIR AND MKL_CORE_LIBRARY AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    cmake_path(GET MKL_CORE_LIBRARY PARENT_PATH mkl)
    set(archives "${mkl}/libmkl_intel_lp64.a,${mkl}/libmkl_gnu_thread.a,${MKL_CORE_LIBRARY}")
    target_include_directories(weft_bench_plain SYSTEM PRIVATE ${MKL_INCLUDE_DIR})
    weft_add_peer(mkl weft_bench_plain "-Wl,--start-group,${archives},--end-group" gomp
                  ${CMAKE_DL_LIBS})
  endif()

  # GraphBLAS's own CMake package works only in a project that has the C language enabled.
  find_path(GraphBLAS_INCLUDE_DIR GraphBLAS.h HINTS ${GraphBLAS_ROOT} ENV GraphBLAS_ROOT
            PATH_SUFFIXES include/suitesparse suitesparse)
  find_library(GraphBLAS_LIBRARY graphblas HINTS ${GraphBLAS_ROOT} ENV GraphBLAS_ROOT
               PATH_SUFFIXES lib)
  if(GraphBLAS_INCLUDE_DIR AND GraphBLAS_LIBRARY)
    file(STRINGS ${GraphBLAS_INCLUDE_DIR}/GraphBLAS.h major REGEX "define GxB_IMPLEMENTATION_MAJOR")
    string(REGEX MATCH "[0-9]+" major "${major}")
    if(major GREATER_EQUAL 9)
      target_include_directories(weft_bench_plain SYSTEM PRIVATE ${GraphBLAS_INCLUDE_DIR})
      weft_add_peer(graphblas weft_bench_plain ${GraphBLAS_LIBRARY})
    endif()
  endif()
endif()

if(NOT peers)
  set(peers none)
endif()
list(JOIN peers ", " peers)
message(STATUS "Weft: the benchmark's peers: ${peers}")
