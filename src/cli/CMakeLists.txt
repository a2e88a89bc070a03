find_package(CLI11 REQUIRED)

add_library(weft_cli_text OBJECT main.cpp report.cpp spy.cpp)
target_compile_features(weft_cli_text PUBLIC cxx_std_20)
target_include_directories(weft_cli_text PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(weft_cli_text PRIVATE CLI11::CLI11)
weft_strict_warnings(weft_cli_text)
weft_without_kokkos(weft_cli_text)
# Parsing arguments takes no time, but optimising CLI11 does.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(weft_cli generate.cpp info.cpp multiply.cpp runtime.cpp operations.cpp)
set_target_properties(weft_cli PROPERTIES OUTPUT_NAME weft)
target_link_libraries(weft_cli PRIVATE weft_cli_text weft_gallery Weft::weft)
weft_strict_warnings(weft_cli)
