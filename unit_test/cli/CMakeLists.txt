if(NOT TARGET weft_cli OR NOT "double" IN_LIST Weft_SCALARS)
  return()
endif()

weft_add_test(cli SOURCES tool_test.cpp)
weft_without_kokkos(weft_test_cli)
