weft_add_test(masked SOURCES kernel_subjects.cpp masked_test.cpp subjects.cpp)
