weft_add_test(host SOURCES harness.cpp memory_test.cpp methods_test.cpp
              sharing_test.cpp)
