add_library(weft_test_solve_bodies OBJECT colouring_test.cpp factor_test.cpp fixture.cpp
                                          sptrsv_test.cpp)
target_link_libraries(weft_test_solve_bodies PRIVATE weft_test_support)
weft_strict_warnings(weft_test_solve_bodies)
weft_without_kokkos(weft_test_solve_bodies)
# Optimising the bodies, or the calls that only forward, would take longer than the tests do.
target_compile_options(weft_test_solve_bodies PRIVATE -O0)

weft_add_test(solve SOURCES subjects.cpp LIBRARIES weft_test_solve_bodies)
set_source_files_properties(subjects.cpp threads_test.cpp PROPERTIES COMPILE_OPTIONS -O0)
# With a device, the tests above run the GPU kernels on it.
if(NOT WEFT_DEVICE_SPACES)
  set_source_files_properties(simulated.cpp PROPERTIES COMPILE_OPTIONS -O1)
  target_sources(weft_test_solve PRIVATE simulated.cpp)
  target_compile_definitions(weft_test_solve PRIVATE WEFT_TEST_SIMULATED)
  if("double" IN_LIST Weft_SCALARS AND "32_32" IN_LIST Weft_INDICES)
    target_sources(weft_test_solve PRIVATE threads_test.cpp)
  endif()
endif()
