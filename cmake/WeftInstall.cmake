# Installs the library, its public headers, the tool and the package files. The tree may be moved,
# so CPack's archive of it works wherever it is unpacked.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# The public headers are those at the top of src/weft and of its interop folder, and whatever they
# include.
function(weft_install_headers)
  set(root ${PROJECT_SOURCE_DIR}/src)
  file(GLOB pending RELATIVE ${root} ${root}/weft/*.hpp ${root}/weft/interop/*.hpp)
  set(seen weft/config.hpp)
  while(pending)
    list(POP_FRONT pending header)
    if(header IN_LIST seen)
      continue()
    endif()
    list(APPEND seen ${header})
    cmake_path(GET header PARENT_PATH folder)
    install(FILES ${root}/${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/${folder})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${root}/${header})
    file(STRINGS ${root}/${header} includes REGEX "^#include <weft/")
    list(TRANSFORM includes REPLACE "^#include <([^>]+)>.*" "\\1")
    list(APPEND pending ${includes})
  endwhile()
  install(FILES ${PROJECT_BINARY_DIR}/include/weft/config.hpp
          DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/weft)
endfunction()

weft_install_headers()
set_target_properties(weft PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS weft weft_all_libs EXPORT WeftTargets
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})

if(TARGET weft_cli)
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_property(TARGET weft_cli APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
  set_target_properties(weft_cli PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS weft_cli)
endif()

# A static library hands what it links on to its users, whose projects must find those packages.
set(WEFT_DEPENDENCIES "")
if(NOT BUILD_SHARED_LIBS)
  get_target_property(WEFT_DEPENDENCIES weft LINK_LIBRARIES)
  list(FILTER WEFT_DEPENDENCIES INCLUDE REGEX "^[A-Za-z0-9_]+::")
  list(TRANSFORM WEFT_DEPENDENCIES REPLACE "::.*" "")
  list(TRANSFORM WEFT_DEPENDENCIES REPLACE "^CUDA$" CUDAToolkit)
  list(REMOVE_DUPLICATES WEFT_DEPENDENCIES)
  list(REMOVE_ITEM WEFT_DEPENDENCIES Kokkos)
endif()

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Weft)
set(staged ${PROJECT_BINARY_DIR}/package)
configure_file(${CMAKE_CURRENT_LIST_DIR}/WeftConfig.cmake.in ${staged}/WeftConfig.cmake @ONLY)
write_basic_package_version_file(${staged}/WeftConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT WeftTargets NAMESPACE Weft:: DESTINATION ${package_dir})
install(FILES ${staged}/WeftConfig.cmake ${staged}/WeftConfigVersion.cmake
              ${CMAKE_CURRENT_LIST_DIR}/WeftKokkosTarget.cmake DESTINATION ${package_dir})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME
      weft-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_PACKAGE_FILE_NAME weft-${PROJECT_VERSION})
  set(CPACK_SOURCE_IGNORE_FILES "^${PROJECT_SOURCE_DIR}/(build|\\.git)/" "^${PROJECT_BINARY_DIR}/")
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
