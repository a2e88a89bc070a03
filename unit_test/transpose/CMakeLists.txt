add_library(weft_test_transpose_tasks STATIC task.cpp)
add_library(weft_test_transpose_bodies OBJECT operations_test.cpp)
foreach(target weft_test_transpose_tasks weft_test_transpose_bodies)
  target_link_libraries(${target} PRIVATE weft_test_support)
  weft_strict_warnings(${target})
  weft_without_kokkos(${target})
endforeach()

weft_add_test(transpose SOURCES subjects.cpp
              LIBRARIES weft_test_transpose_bodies weft_test_transpose_tasks)
if(NOT WEFT_DEVICE_SPACES)
  # These only forward calls and compare; optimising them would take longer than the tests do.
  set_source_files_properties(subjects.cpp operations_test.cpp PROPERTIES COMPILE_OPTIONS -O0)
  # With a device, the tests above run the GPU kernels on it.
  if("32_32" IN_LIST Weft_INDICES)
    target_sources(weft_test_transpose PRIVATE simulated_test.cpp)
  endif()
endif()
