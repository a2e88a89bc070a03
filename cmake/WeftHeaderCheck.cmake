# The target weft_header_check compiles each of the library's headers alone, to show that it
# includes what it uses.

add_library(weft_header_check OBJECT EXCLUDE_FROM_ALL)
target_link_libraries(weft_header_check PRIVATE Weft::weft)
weft_strict_warnings(weft_header_check)

file(GLOB_RECURSE headers RELATIVE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/src/weft/*.hpp)
if(TARGET weft_test_vendor)
  target_include_directories(weft_header_check SYSTEM PRIVATE ${WEFT_CUSPARSE_INCLUDE_DIR})
else()
  list(FILTER headers EXCLUDE REGEX "/vendor/")
endif()
foreach(header IN LISTS headers)
  set(source ${PROJECT_BINARY_DIR}/header_check/${header}.cpp)
  file(CONFIGURE OUTPUT ${source} CONTENT "#include <${header}>\n" @ONLY)
  target_sources(weft_header_check PRIVATE ${source})
endforeach()
