# Each source file beside the harness registers one family of operations.
add_executable(weft_bench_ops main.cpp contest.cpp)
target_sources(weft_bench_ops PRIVATE banded.cpp svd.cpp)
target_link_libraries(weft_bench_ops PRIVATE ${CMAKE_DL_LIBS})
target_sources(weft_bench_ops PRIVATE spadd.cpp)
target_sources(weft_bench_ops PRIVATE bsr_spgemm.cpp masked.cpp semiring.cpp)
target_sources(weft_bench_ops PRIVATE transpose.cpp)
target_sources(weft_bench_ops PRIVATE apply.cpp)
target_link_libraries(weft_bench_ops PRIVATE weft_bench_harness)
weft_strict_warnings(weft_bench_ops)

# The peers that weft_bench has, as WEFT_BENCH_CUSPARSE, WEFT_BENCH_MKL and WEFT_BENCH_GRAPHBLAS.
target_compile_definitions(weft_bench_ops
                           PRIVATE $<TARGET_PROPERTY:weft_bench_plain,COMPILE_DEFINITIONS>)
foreach(folder IN ITEMS ${MKL_INCLUDE_DIR} ${GraphBLAS_INCLUDE_DIR} ${CUDAToolkit_INCLUDE_DIRS})
  if(folder)
    target_include_directories(weft_bench_ops SYSTEM PRIVATE ${folder})
  endif()
endforeach()

target_sources(weft_bench_ops PRIVATE solve.cpp solve_peers.cpp)
if(TARGET weft_kokkos_kernels)
  target_link_libraries(weft_bench_ops PRIVATE weft_kokkos_kernels)
endif()

target_sources(weft_bench_ops PRIVATE operations.cpp)
if(peers MATCHES cusparse)
  target_sources(weft_bench_ops PRIVATE conversion_peers.cpp)
endif()

if(Weft_ENABLE_TESTS)
  add_test(NAME bench_ops COMMAND weft_bench_ops large tiny unsorted_rmat --size 0.001 -r 1 --kernels)
endif()
