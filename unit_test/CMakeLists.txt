find_package(GTest REQUIRED)

add_subdirectory(support)

# Optimising the tests any further takes longer than running them. At this level g++ cannot always
# tell that a variable has been set.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND NOT WEFT_DEVICE_SPACES)
  string(REGEX REPLACE "-O[23]" "-O1 -Wno-maybe-uninitialized" CMAKE_CXX_FLAGS_RELEASE
         "${CMAKE_CXX_FLAGS_RELEASE}")
endif()

# weft_add_test(<name> SOURCES <file>... [LIBRARIES <target>...])
#
# Builds bin/weft_test_<name> and registers it with CTest. Its main starts Kokkos, and it includes
# the shared helpers as <support/...>.
function(weft_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(weft_test_${name} ${arg_SOURCES})
  target_link_libraries(weft_test_${name} PRIVATE ${arg_LIBRARIES} weft_test_main Weft::weft)
  weft_strict_warnings(weft_test_${name})
  add_test(NAME ${name} COMMAND weft_test_${name})
endfunction()

foreach(folder core spadd spgemm masked transpose semiring bsr_spgemm operations apply solve
               batched gpu host io cli gallery vendor kokkos_kernels trilinos)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()

# These draw on the families above.
add_subdirectory(sweeps)
add_subdirectory(docs)
add_subdirectory(fuzz)
