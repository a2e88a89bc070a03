#!/usr/bin/env bash
# Usage: nvcc-launcher.sh COMPILER ARGUMENT...
#
# A CMake compiler launcher for check-device.sh: what uses Kokkos goes through nvcc, as CUDA.
# The kernels' instances and the tests stop after the pass for the device, which reads all of their
# code and takes a third of the time. Other files go through the pass for the host too.
set -euo pipefail

[[ " $* " == *" -DKOKKOS_DEPENDENCE "* ]] || exec "$@"

command=("$CUDA_ROOT/bin/nvcc" -ccbin "$1" -x cu -arch=sm_90 --extended-lambda
  --forward-unknown-to-host-compiler)
shift
goal=-c
[[ ${*: -1} =~ /instances/[^/]*_Cuda_[^/]*$|/unit_test/ ]] && goal=-cubin
for argument; do
  case $argument in
    -c) command+=("$goal") ;;
    -Werror) command+=(--Werror=all-warnings) ;;
    # Only the device code is of interest, and nvcc optimises that whatever the host's level.
    -O?) ;;
    *) command+=("$argument") ;;
  esac
done
exec "${command[@]}"
