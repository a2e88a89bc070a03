find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

add_library(weft_test_io_bodies OBJECT faults_test.cpp output_test.cpp read_test.cpp
                                       round_trip_test.cpp)
target_link_libraries(weft_test_io_bodies PRIVATE weft_test_support ZLIB::ZLIB)
weft_strict_warnings(weft_test_io_bodies)
weft_without_kokkos(weft_test_io_bodies)

weft_add_test(io SOURCES codec.cpp LIBRARIES weft_test_io_bodies Threads::Threads)

# Every shipped type, with the spaces taking turns.
set(matrices "")
set(spaces ${WEFT_SPACES})
foreach(scalar IN LISTS Weft_SCALARS)
  foreach(width IN LISTS Weft_INDICES)
    list(POP_BACK spaces space)
    list(PREPEND spaces ${space})
    list(APPEND matrices
         "CsrMatrix<${WEFT_TYPE_${scalar}}, Kokkos::${space}, ${WEFT_TYPE_${width}}>")
  endforeach()
endforeach()
list(JOIN matrices ", " matrices)
file(CONFIGURE OUTPUT shipped_matrices.hpp CONTENT "#define WEFT_SHIPPED_MATRICES ${matrices}\n")
target_include_directories(weft_test_io PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
