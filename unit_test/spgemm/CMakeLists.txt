add_library(weft_test_spgemm_bodies OBJECT errors_test.cpp fixture.cpp handles_test.cpp
            huge_test.cpp instances_test.cpp plans_test.cpp properties_test.cpp
            real_matrices_test.cpp results_test.cpp)
target_link_libraries(weft_test_spgemm_bodies PRIVATE weft_test_support)
target_include_directories(weft_test_spgemm_bodies PRIVATE ${PROJECT_BINARY_DIR}/include)
weft_strict_warnings(weft_test_spgemm_bodies)
weft_without_kokkos(weft_test_spgemm_bodies)

weft_add_test(spgemm SOURCES kokkos_kernels_subjects.cpp weft_subjects.cpp
              LIBRARIES weft_test_spgemm_bodies)

if(TARGET weft_kokkos_kernels)
  target_compile_definitions(weft_test_spgemm PRIVATE WEFT_TEST_KOKKOS_KERNELS)
  target_link_libraries(weft_test_spgemm PRIVATE weft_kokkos_kernels)
endif()
