weft_add_test(bsr_spgemm SOURCES products_test.cpp subjects.cpp)
