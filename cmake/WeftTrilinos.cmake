# Finds the Trilinos packages that the interop headers are tested and timed with. The library needs
# none of them. Only a package that is named, or lies beside this Kokkos, was built on it.

macro(weft_find_beside_kokkos package)
  find_package(${package} ${ARGN} QUIET NO_DEFAULT_PATH
               PATHS ${${package}_ROOT} ENV ${package}_ROOT PATHS ${Kokkos_DIR}/../${package})
endmacro()

# weft_kokkos_kernels stands for whichever target or libraries this Kokkos Kernels has.
weft_find_beside_kokkos(KokkosKernels)
if(KokkosKernels_FOUND)
  add_library(weft_kokkos_kernels INTERFACE)
  if(TARGET Kokkos::kokkoskernels)
    target_link_libraries(weft_kokkos_kernels INTERFACE Kokkos::kokkoskernels)
  else()
    target_link_libraries(weft_kokkos_kernels INTERFACE ${KokkosKernels_LIBRARIES})
  endif()
endif()

# weft_muelu brings MueLu, Tpetra, Galeri and MPI.
if(Weft_ENABLE_TRILINOS_PROGRAMS)
  if(NOT "double" IN_LIST Weft_SCALARS OR NOT "64_32" IN_LIST Weft_INDICES)
    message(FATAL_ERROR "Weft_ENABLE_TRILINOS_PROGRAMS needs double in Weft_SCALARS and 64_32 in "
                        "Weft_INDICES.")
  endif()
  weft_find_beside_kokkos(Trilinos 16 COMPONENTS Tpetra MueLu Galeri)
  if(NOT Trilinos_FOUND)
    message(FATAL_ERROR "Weft_ENABLE_TRILINOS_PROGRAMS needs Trilinos 16 with Tpetra, MueLu and "
                        "Galeri, and its Kokkos. Set Kokkos_ROOT to Trilinos's prefix.")
  endif()
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI REQUIRED COMPONENTS CXX)
  add_library(weft_muelu INTERFACE)
  target_link_libraries(weft_muelu INTERFACE MueLu::all_libs Galeri::all_libs MPI::MPI_CXX)

  # Open MPI starts as root, or on fewer cores than ranks, only when told to. A waiting rank should
  # then give up its core.
  set(WEFT_MPIEXEC_FLAGS ${MPIEXEC_PREFLAGS})
  execute_process(COMMAND ${MPIEXEC_EXECUTABLE} --version OUTPUT_VARIABLE launcher ERROR_QUIET)
  if(launcher MATCHES "Open ?(MPI|RTE)")
    list(APPEND WEFT_MPIEXEC_FLAGS --allow-run-as-root --oversubscribe --bind-to none
                                   --mca mpi_yield_when_idle 1)
  endif()
endif()

# weft_add_mpi_test(<name> <ranks> <target> [<argument>...]) registers the test <name>_np<ranks>,
# which fails if a rank hangs.
function(weft_add_mpi_test name ranks target)
  add_test(NAME ${name}_np${ranks}
           COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${WEFT_MPIEXEC_FLAGS}
                   $<TARGET_FILE:${target}> ${MPIEXEC_POSTFLAGS} ${ARGN})
  set_tests_properties(${name}_np${ranks} PROPERTIES LABELS trilinos PROCESSORS ${ranks} TIMEOUT 180)
endfunction()
