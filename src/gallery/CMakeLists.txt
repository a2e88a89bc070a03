find_package(Threads REQUIRED)

add_library(weft_gallery STATIC assembly.cpp cases.cpp patterns.cpp transforms.cpp)
target_compile_features(weft_gallery PUBLIC cxx_std_20)
target_include_directories(weft_gallery PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(weft_gallery PRIVATE Threads::Threads)
weft_strict_warnings(weft_gallery)
weft_without_kokkos(weft_gallery)

if(Weft_ENABLE_TRILINOS_PROGRAMS)
  add_library(weft_gallery_pde STATIC pde.cpp)
  target_link_libraries(weft_gallery_pde PUBLIC Weft::weft weft_muelu)
  weft_strict_warnings(weft_gallery_pde)
endif()
