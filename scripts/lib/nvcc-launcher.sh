#!/usr/bin/env bash
# Usage: nvcc-launcher.sh COMPILER ARGUMENT...
#
# A CMake compiler launcher for check-device.sh: what uses Kokkos goes through nvcc, as CUDA.
set -euo pipefail

[[ " $* " == *" -DKOKKOS_DEPENDENCE "* ]] || exec "$@"

command=("$CUDA_ROOT/bin/nvcc" -ccbin "$1" -x cu -arch=sm_90 --extended-lambda
  --forward-unknown-to-host-compiler)
shift
for argument; do
  case $argument in
    -Werror) command+=(--Werror=all-warnings) ;;
    # Only the device code is of interest, and nvcc optimises that whatever the host's level.
    -O?) ;;
    *) command+=("$argument") ;;
  esac
done
exec "${command[@]}"
