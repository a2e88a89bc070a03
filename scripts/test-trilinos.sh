#!/usr/bin/env bash
# Usage: scripts/test-trilinos.sh [CMAKE_ARGUMENT...]
#
# Builds and runs the tests of Kokkos Kernels, Tpetra and MueLu, the last two on 1 to 4 ranks, and
# then the MueLu example against an install. Set Kokkos_ROOT to the prefix of your own Trilinos 16;
# without it, this uses Debian sid's.
script=$(realpath "${BASH_SOURCE[0]}")
[[ -n ${Kokkos_ROOT:-} ]] || exec "${script%/*}/with-trilinos.sh" "$script" "$@"
source "${script%/*}/lib/build.sh"

use_build "${WEFT_BUILD:-trilinos}"
need "${test_packages[@]}"
configure -DWeft_ENABLE_TRILINOS_PROGRAMS=ON -DWeft_ENABLE_{TOOL,EXAMPLE}=OFF \
  -DWeft_SCALARS=double -DWeft_INDICES=64_32 "$@"
build weft_test_{kokkos_kernels,trilinos} weft_bench_trilinos weft_trilinos_header_check
ctest --test-dir "$build_dir" --label-regex trilinos --output-on-failure --no-tests=error

cmake --install "$build_dir" --prefix "$build_dir/installed" >/dev/null
try_project "$weft_root/example/trilinos" "$build_dir/outside" \
  -DCMAKE_PREFIX_PATH="$build_dir/installed;$Kokkos_ROOT" \
  -DCMAKE_CXX_FLAGS='-DNDEBUG -Wall -Wextra -Wshadow -Werror'
