find_package(ZLIB REQUIRED)
target_link_libraries(weft PRIVATE ZLIB::ZLIB)

target_sources(weft PRIVATE header.cpp open.cpp ordered_output.cpp output_file.cpp scanner.cpp
                            text_input.cpp)
weft_instantiate(weft MatrixMarket HEADER weft/io/matrix_market_impl.hpp)

# SpaceExecutor depends on the space alone, so one source file holds every instance.
set(text "#include <weft/io/executor_impl.hpp>\n\n")
foreach(space IN LISTS WEFT_SPACES)
  string(APPEND text "template class weft::detail::SpaceExecutor<Kokkos::${space}>;\n")
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/instances/SpaceExecutor.cpp CONTENT "${text}" @ONLY)
target_sources(weft PRIVATE ${PROJECT_BINARY_DIR}/instances/SpaceExecutor.cpp)
