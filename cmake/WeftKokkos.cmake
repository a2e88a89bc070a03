# Finds the application's Kokkos and lists its execution spaces.

if(NOT TARGET Kokkos::kokkos)
  find_package(Kokkos REQUIRED)
  # Trilinos 13 exports the target with a wrong include path.
  if(Kokkos_INCLUDE_DIRS AND "trilinos_kokkoscore" IN_LIST Kokkos_LIBRARIES)
    set_property(TARGET Kokkos::kokkos PROPERTY INTERFACE_INCLUDE_DIRECTORIES
                 ${Kokkos_INCLUDE_DIRS})
  endif()
endif()

set(WEFT_HOST_SPACES "")
set(WEFT_DEVICE_SPACES "")
foreach(space Serial OpenMP Threads)
  string(TOUPPER ${space} name)
  if(Kokkos_ENABLE_${name})
    list(APPEND WEFT_HOST_SPACES ${space})
  endif()
endforeach()
if(Kokkos_ENABLE_CUDA)
  list(APPEND WEFT_DEVICE_SPACES Cuda)
endif()
set(WEFT_SPACES ${WEFT_HOST_SPACES} ${WEFT_DEVICE_SPACES})
