add_library(weft_test_support STATIC compare.cpp generators.cpp host_matrix.cpp oracle.cpp
                                     problems.cpp subject_test.cpp)
target_compile_features(weft_test_support PUBLIC cxx_std_20)
target_include_directories(weft_test_support PUBLIC ${PROJECT_SOURCE_DIR}/unit_test
                                                    ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(weft_test_support PUBLIC GTest::gtest)
weft_strict_warnings(weft_test_support)
weft_without_kokkos(weft_test_support)
if(NOT WEFT_DEVICE_SPACES)
  target_sources(weft_test_support PRIVATE fibres.cpp)
endif()

add_library(weft_test_main STATIC main.cpp recorder.cpp)
target_link_libraries(weft_test_main PUBLIC weft_test_support Kokkos::kokkos)
weft_strict_warnings(weft_test_main)
