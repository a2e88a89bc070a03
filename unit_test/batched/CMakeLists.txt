add_library(weft_test_batched_bodies OBJECT banded_test.cpp block_jacobi_test.cpp fixture.cpp
                                            svd_test.cpp)
target_link_libraries(weft_test_batched_bodies PRIVATE weft_test_support)
weft_strict_warnings(weft_test_batched_bodies)
weft_without_kokkos(weft_test_batched_bodies)

weft_add_test(batched SOURCES subjects.cpp LIBRARIES weft_test_batched_bodies)
# With a device, the subjects run the GPU kernels on it.
if(NOT WEFT_DEVICE_SPACES)
  target_compile_definitions(weft_test_batched PRIVATE WEFT_TEST_SIMULATED)
endif()
