add_library(weft_test_spadd_bodies OBJECT contracts_test.cpp problems.cpp results_test.cpp)
target_link_libraries(weft_test_spadd_bodies PRIVATE weft_test_support)
weft_strict_warnings(weft_test_spadd_bodies)
weft_without_kokkos(weft_test_spadd_bodies)

weft_add_test(spadd SOURCES subjects.cpp LIBRARIES weft_test_spadd_bodies)
# With a device, the subjects run the GPU kernels on it.
if(NOT WEFT_DEVICE_SPACES AND "32_32" IN_LIST Weft_INDICES)
  target_sources(weft_test_spadd PRIVATE kernels_test.cpp)
endif()
