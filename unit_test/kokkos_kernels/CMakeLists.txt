if(TARGET weft_kokkos_kernels AND "double" IN_LIST Weft_SCALARS
   AND ("32_32" IN_LIST Weft_INDICES OR "64_32" IN_LIST Weft_INDICES))
  weft_add_test(kokkos_kernels SOURCES kokkos_kernels_test.cpp their_sequences.cpp
                LIBRARIES weft_kokkos_kernels)
  set_tests_properties(kokkos_kernels PROPERTIES LABELS trilinos)
endif()
