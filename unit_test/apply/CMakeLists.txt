add_library(weft_test_apply_bodies OBJECT contracts_test.cpp results_test.cpp vectors_test.cpp)
target_link_libraries(weft_test_apply_bodies PRIVATE weft_test_support)
weft_strict_warnings(weft_test_apply_bodies)
weft_without_kokkos(weft_test_apply_bodies)

weft_add_test(apply SOURCES subjects.cpp LIBRARIES weft_test_apply_bodies)
if(NOT WEFT_DEVICE_SPACES)
  # It only forwards calls; optimising it would take longer than the tests do.
  set_source_files_properties(subjects.cpp PROPERTIES COMPILE_OPTIONS -O0)
  target_sources(weft_test_apply PRIVATE host_test.cpp)
  # With a device, the tests above run the GPU kernels on it.
  if("32_32" IN_LIST Weft_INDICES)
    target_sources(weft_test_apply PRIVATE simulated_test.cpp)
  endif()
endif()
