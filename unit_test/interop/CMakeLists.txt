if(TARGET weft_kokkos_kernels AND "double" IN_LIST Weft_SCALARS
   AND ("32_32" IN_LIST Weft_INDICES OR "64_32" IN_LIST Weft_INDICES))
  weft_add_test(kokkos_kernels SOURCES kokkos_kernels_test.cpp their_sequences.cpp
                LIBRARIES weft_kokkos_kernels)
  set_tests_properties(kokkos_kernels PROPERTIES LABELS trilinos)
endif()

if(Weft_ENABLE_TRILINOS_PROGRAMS)
  add_executable(weft_test_trilinos distribution.cpp muelu_test.cpp tpetra_test.cpp)
  target_link_libraries(weft_test_trilinos PRIVATE weft_gallery_pde weft_test_main)
  weft_strict_warnings(weft_test_trilinos)
  foreach(ranks 1 2 3 4)
    weft_add_mpi_test(trilinos ${ranks} weft_test_trilinos --gtest_brief=1)
  endforeach()
endif()
