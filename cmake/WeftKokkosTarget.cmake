# What Weft's build and its installed package both do with a Kokkos that has been found.

set(WEFT_KNOWN_HOST_SPACES Serial OpenMP Threads)
set(WEFT_KNOWN_DEVICE_SPACES Cuda)

# Trilinos 13 exports Kokkos::kokkos with an include path that does not exist.
function(weft_repair_kokkos_target)
  if(Kokkos_INCLUDE_DIRS AND "trilinos_kokkoscore" IN_LIST Kokkos_LIBRARIES)
    set_property(TARGET Kokkos::kokkos PROPERTY INTERFACE_INCLUDE_DIRECTORIES
                 ${Kokkos_INCLUDE_DIRS})
  endif()
endfunction()

# weft_enabled_spaces(<result> <space>...) keeps the execution spaces that Kokkos has.
function(weft_enabled_spaces result)
  set(enabled "")
  foreach(space IN LISTS ARGN)
    string(TOUPPER ${space} name)
    if(Kokkos_ENABLE_${name})
      list(APPEND enabled ${space})
    endif()
  endforeach()
  set(${result} "${enabled}" PARENT_SCOPE)
endfunction()
