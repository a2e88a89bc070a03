target_sources(weft PRIVATE pool.cpp short_rows.cpp)
weft_instantiate(weft HostPlanner HEADER weft/spgemm/host/planner_impl.hpp PATTERN_ONLY)
weft_instantiate(weft HostValues HEADER weft/spgemm/host/values_impl.hpp)
weft_instantiate(weft HostSpgemmFactory HEADER weft/spgemm/host/host_spgemm.hpp
                 SPACES ${WEFT_HOST_SPACES})

# A compiler that fused some multiplications with their additions would make the bits depend on the
# method of each row, and so on the budget and the threads.
foreach(width IN LISTS Weft_INDICES)
  set_property(SOURCE ${PROJECT_BINARY_DIR}/instances/HostValues_any_${width}.cpp
               TARGET_DIRECTORY weft APPEND PROPERTY COMPILE_OPTIONS -ffp-contract=off)
endforeach()
