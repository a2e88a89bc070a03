# Tests that are written once for all families. A family joins with a file of exercises, and lends
# the objects that hold its subjects and oracles.
find_package(Threads REQUIRED)
weft_add_test(sweeps SOURCES runtime.cpp LIBRARIES Threads::Threads)

add_library(weft_test_sweeps_bodies OBJECT allocator.cpp exercise.cpp sweeps_test.cpp)
target_link_libraries(weft_test_sweeps_bodies PRIVATE weft_test_support)
weft_strict_warnings(weft_test_sweeps_bodies)
weft_without_kokkos(weft_test_sweeps_bodies)
target_link_libraries(weft_test_sweeps PRIVATE weft_test_sweeps_bodies)

# weft_sweep(<file> <target>...)
function(weft_sweep file)
  target_sources(weft_test_sweeps_bodies PRIVATE ${file})
  set(lent "/((weft_)?subjects|oracles|problems|task)\\.cpp")
  foreach(target IN LISTS ARGN)
    target_sources(weft_test_sweeps PRIVATE "$<FILTER:$<TARGET_OBJECTS:${target}>,INCLUDE,${lent}>")
  endforeach()
endfunction()

weft_sweep(apply.cpp weft_test_apply)
weft_sweep(operations.cpp weft_test_operations weft_test_operations_bodies)
weft_sweep(products.cpp weft_test_spgemm weft_test_masked weft_test_bsr_spgemm)
weft_sweep(sums.cpp weft_test_spadd weft_test_spadd_bodies)
weft_sweep(transposes.cpp weft_test_transpose weft_test_transpose_tasks)
