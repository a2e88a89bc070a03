cmake_minimum_required(VERSION 3.22)
project(Weft VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "Performance-portable sparse kernels on Kokkos")

include(cmake/WeftOptions.cmake)
include(cmake/WeftKokkos.cmake)
include(cmake/WeftTypes.cmake)

add_subdirectory(src/weft)

foreach(folder src/gallery src/cli example unit_test perf_test)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
