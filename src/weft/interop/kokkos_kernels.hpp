// Kokkos Kernels' SpGEMM and SpAdd call sequences, run by Weft. Include this header, and write
// weft::kokkos_kernels for the namespaces of KokkosKernelsHandle and of the calls. Link Kokkos
// Kernels as well as Weft.
//
// Operands are not copied, and may be const or unmanaged. Weft's guarantees hold: rows may be
// unsorted, results are sorted, and every fault is a weft::Error.
#pragma once

#include <weft/interop/kokkos_kernels/spadd.hpp>
#include <weft/interop/kokkos_kernels/spgemm.hpp>
