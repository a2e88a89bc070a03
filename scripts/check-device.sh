#!/usr/bin/env bash
# Usage: scripts/check-device.sh [CMAKE_ARGUMENT...]
#
# Compiles the GPU kernels and the programs, but for the interop code, for an H100 with nvcc 13, on
# the headers of Debian sid's Kokkos 5. It needs no GPU, and neither links nor runs anything.
lib=$(dirname "$(realpath "${BASH_SOURCE[0]}")")/lib
unset Kokkos_ROOT KokkosKernels_ROOT
source "$lib/build.sh"
source "$lib/cuda.sh"
source "$lib/sid.sh"

# Copies Kokkos's headers to $1/include, and switches CUDA on in those that its build generated.
copy_headers_with_cuda() {
  local include=$1/include
  rm -rf "$1"
  mkdir -p "$1"
  cp -a "$sid_root/usr/include/kokkos" "$include"
  sed -i -E 's@^/\* #undef (KOKKOS_ENABLE_CUDA|KOKKOS_ARCH_HOPPER(90)?) \*/@#define \1@' \
    "$include/KokkosCore_config.h"
  sed -i -E 's@^/\* #undef (DESUL_ATOMICS_ENABLE_CUDA) \*/@#define \1@' \
    "$include/desul/atomics/Config.hpp"
  sed -i '/^#endif/i #include <decl/Kokkos_Declare_CUDA.hpp>' \
    "$include/KokkosCore_Config_DeclareBackend.hpp"
  sed -i '/^#endif/i #include <fwd/Kokkos_Fwd_CUDA.hpp>' "$include/KokkosCore_Config_FwdBackend.hpp"
  sed -i '/^#endif/i #include <setup/Kokkos_Setup_Cuda.hpp>' \
    "$include/KokkosCore_Config_SetupBackend.hpp"
  grep -q '^#define KOKKOS_ENABLE_CUDA$' "$include/KokkosCore_config.h" ||
    die "this Kokkos's configuration header has an unknown form"
  cp "$weft_root/cmake/KokkosHeadersOnly.cmake" "$1/KokkosConfig.cmake"
}

export Kokkos_ROOT=$weft_root/build/device/kokkos
need "${test_packages[@]}"
find_cuda_13
make_sid_root
export CUDA_ROOT=$cuda_root CUDAToolkit_ROOT=$cuda_root
use_build device
[[ $Kokkos_ROOT -nt $sid_root.packages ]] || copy_headers_with_cuda "$Kokkos_ROOT"
configure -DCMAKE_CXX_COMPILER_LAUNCHER="$lib/nvcc-launcher.sh" -DWeft_ENABLE_WERROR=ON "$@"

# Each kernel's instances cost the same for every width, so the device gets 64-bit offsets. The rest
# of the library has no device code. Of the tests, only those that call the public headers for each
# type are taken.
mapfile -t objects < <(ninja -C "$build_dir" -t commands all |
  sed -n 's/.* -o \([^ ]*\.o\) -c .*/\1/p' |
  grep -vP '^src/weft/(?!.*/instances/.*_Cuda_64_)|^unit_test/(?!.*(subjects|codec|semiring_test)\.cpp)')
((${#objects[@]})) || die "found nothing to compile"
build "${objects[@]}"
echo "${#objects[@]} files compile with the CUDA in $cuda_root"
