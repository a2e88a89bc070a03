# With a device, unit_test/spgemm runs these kernels on it.
if(NOT WEFT_DEVICE_SPACES AND "32_32" IN_LIST Weft_INDICES)
  weft_add_test(gpu SOURCES blocks_test.cpp kernels_test.cpp one_lane.cpp simulated.cpp)
endif()
