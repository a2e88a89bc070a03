add_executable(weft_bench_trilinos main.cpp ../platform/allocator.cpp ../sampling.cpp)
target_include_directories(weft_bench_trilinos PRIVATE ..)
target_link_libraries(weft_bench_trilinos PRIVATE weft_gallery_pde)
weft_strict_warnings(weft_bench_trilinos)

if(Weft_ENABLE_TESTS)
  weft_add_mpi_test(bench_trilinos 2 weft_bench_trilinos --size=0.005 --samples=1)
endif()
