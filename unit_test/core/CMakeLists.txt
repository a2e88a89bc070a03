weft_add_test(core SOURCES errors_test.cpp memory_test.cpp patterns_test.cpp version_test.cpp)
