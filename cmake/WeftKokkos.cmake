# Finds the application's Kokkos and lists its execution spaces.

include(${CMAKE_CURRENT_LIST_DIR}/WeftKokkosTarget.cmake)

if(NOT TARGET Kokkos::kokkos)
  set(root "$ENV{Kokkos_ROOT}")
  if(Kokkos_ROOT)
    set(root "${Kokkos_ROOT}")
  endif()
  if(root)
    # Looking nowhere else keeps a mistyped root from quietly giving the system's serial Kokkos.
    find_package(Kokkos PATHS ${root} NO_DEFAULT_PATH QUIET)
    if(NOT Kokkos_FOUND)
      message(FATAL_ERROR "No usable Kokkos is installed under Kokkos_ROOT (${root}). Set it to "
                          "the prefix that Kokkos was installed in. ${Kokkos_NOT_FOUND_MESSAGE}")
    endif()
  else()
    find_package(Kokkos REQUIRED)
  endif()
endif()
weft_repair_kokkos_target()

weft_enabled_spaces(WEFT_HOST_SPACES ${WEFT_KNOWN_HOST_SPACES})
weft_enabled_spaces(WEFT_DEVICE_SPACES ${WEFT_KNOWN_DEVICE_SPACES})
set(WEFT_SPACES ${WEFT_HOST_SPACES} ${WEFT_DEVICE_SPACES})
if(NOT WEFT_HOST_SPACES)
  message(FATAL_ERROR "Weft needs a Kokkos with Serial, OpenMP or Threads. In a parent project, "
                      "call find_package(Kokkos) in the scope that adds Weft.")
endif()
weft_enabled_spaces(unsupported HIP SYCL OpenACC OpenMPTarget HPX)
if(unsupported)
  message(WARNING "Weft has no kernels for ${unsupported}; use matrices on ${WEFT_SPACES}.")
endif()
list(JOIN WEFT_SPACES ", " spaces)
message(STATUS "Weft: Kokkos ${Kokkos_VERSION} with ${spaces}")
