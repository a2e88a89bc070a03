add_library(weft_test_operations_bodies OBJECT contracts_test.cpp conversions_test.cpp fixture.cpp
            operations_test.cpp oracles.cpp)
target_link_libraries(weft_test_operations_bodies PRIVATE weft_test_support)
target_compile_options(weft_test_operations_bodies PRIVATE -O0)
weft_strict_warnings(weft_test_operations_bodies)
weft_without_kokkos(weft_test_operations_bodies)

weft_add_test(operations SOURCES subjects.cpp LIBRARIES weft_test_operations_bodies)
set_source_files_properties(subjects.cpp PROPERTIES COMPILE_OPTIONS -O0)
# With a device, the tests above run the GPU kernels on it.
if(NOT WEFT_DEVICE_SPACES)
  target_sources(weft_test_operations PRIVATE simulated_test.cpp)
  set_source_files_properties(simulated_test.cpp PROPERTIES COMPILE_OPTIONS -O0)
endif()
