weft_add_test(gallery SOURCES cases_test.cpp patterns_test.cpp LIBRARIES weft_gallery)
weft_without_kokkos(weft_test_gallery)
