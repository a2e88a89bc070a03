weft_add_test(semiring SOURCES semiring_test.cpp)
