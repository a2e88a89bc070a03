add_library(weft)
add_library(Weft::weft ALIAS weft)
target_compile_features(weft PUBLIC cxx_std_20)
target_link_libraries(weft PUBLIC Kokkos::kokkos)
target_include_directories(weft PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>
                                       $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
# Until 1.0, each minor version may change the binary interface.
set_target_properties(weft PROPERTIES VERSION ${PROJECT_VERSION}
                                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
weft_strict_warnings(weft)

# The name under which TriBITS projects link a package.
add_library(weft_all_libs INTERFACE)
add_library(Weft::all_libs ALIAS weft_all_libs)
target_link_libraries(weft_all_libs INTERFACE weft)
set_target_properties(weft_all_libs PROPERTIES EXPORT_NAME all_libs)

add_subdirectory(core)
add_subdirectory(io)
add_subdirectory(operations)
add_subdirectory(vendor)
add_subdirectory(spadd)
add_subdirectory(spgemm)
add_subdirectory(masked)
add_subdirectory(bsr_spgemm)
add_subdirectory(transpose)
add_subdirectory(galerkin)
add_subdirectory(apply)
add_subdirectory(sparse_vector)
add_subdirectory(solve)
add_subdirectory(colouring)

target_sources(weft PRIVATE version.cpp)
foreach(list WEFT_SPACES Weft_SCALARS Weft_INDICES)
  string(TOUPPER ${list} name)
  list(JOIN ${list} "\", \"" ${name}_QUOTED)
endforeach()
configure_file(build_lists.hpp.in ${PROJECT_BINARY_DIR}/include/weft/build_lists.hpp)
configure_file(config.hpp.in ${PROJECT_BINARY_DIR}/include/weft/config.hpp)
