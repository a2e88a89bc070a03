#!/usr/bin/env bash
# Usage: scripts/test.sh [CMAKE_ARGUMENT...]
#
# Installs what is missing, builds everything and runs the tests. Set Kokkos_ROOT to use your own
# Kokkos.
source "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/lib/build.sh"

use_build "${WEFT_BUILD:-default}"
need "${test_packages[@]}"
configure "$@"
build all
# The tests start many small kernels. On a busy machine, threads that spin between them starve
# those that have work.
OMP_WAIT_POLICY=${OMP_WAIT_POLICY:-passive} OMP_PROC_BIND=${OMP_PROC_BIND:-false} \
  ctest --test-dir "$build_dir" --output-on-failure --no-tests=error --timeout 600 --parallel 2
