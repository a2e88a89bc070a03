if("double" IN_LIST Weft_SCALARS AND "32_32" IN_LIST Weft_INDICES)
  weft_add_test(bench SOURCES inputs_test.cpp measure_test.cpp report_test.cpp
                LIBRARIES weft_bench_harness nlohmann_json::nlohmann_json)
  weft_without_kokkos(weft_test_bench)
  target_compile_options(weft_test_bench PRIVATE -O0)
endif()

# Every contestant, figure and type, on shrunken cases.
list(GET Weft_SCALARS 0 first_scalar)
list(GET Weft_INDICES 0 first_indices)
foreach(scalar IN LISTS Weft_SCALARS)
  foreach(indices IN LISTS Weft_INDICES)
    set(cases tets_elastic unsorted_rmat gram)
    if(scalar STREQUAL first_scalar AND indices STREQUAL first_indices)
      list(APPEND cases large small tiny)
    endif()
    add_test(NAME bench_${scalar}_${indices}
             COMMAND weft_bench ${cases} --size 0.001 -r 1 --kernels --scalar ${scalar}
                     --indices ${indices} --json ${scalar}_${indices}.json)
  endforeach()
endforeach()

find_package(Python3 3.10 QUIET)
if(Python3_FOUND)
  add_test(NAME bench_chart COMMAND Python3::Interpreter -B -m unittest discover -s test -p "*_test.py"
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/..)
endif()
