#!/usr/bin/env bash
# Usage: scripts/test-sanitizers.sh [CMAKE_ARGUMENT...]
#
# Builds and runs the tests for double with 32-bit indices under AddressSanitizer and
# UndefinedBehaviorSanitizer, on Debian sid's Kokkos 5 with OpenMP, in build/sanitizers.
set -euo pipefail
scripts=$(dirname "$(realpath "${BASH_SOURCE[0]}")")

export WEFT_BUILD=${WEFT_BUILD:-sanitizers} WEFT_TEST_PERCENT=${WEFT_TEST_PERCENT:-20}
export GTEST_FILTER=${GTEST_FILTER:--Huge*}
# The benchmark brings its own allocator, which would hide its arrays from the checks.
exec "$scripts/test-openmp.sh" -DWeft_ENABLE_SANITIZERS=ON -DWeft_ENABLE_BENCHMARK=OFF \
  -DCMAKE_CXX_FLAGS_RELEASE=-O1 -DWeft_SCALARS=double -DWeft_INDICES=32_32 "$@"
