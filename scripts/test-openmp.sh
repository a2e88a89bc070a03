#!/usr/bin/env bash
# Usage: scripts/test-openmp.sh [CMAKE_ARGUMENT...]
#
# Builds and runs the tests on Debian sid's Kokkos 5 with OpenMP, in build/openmp.
set -euo pipefail
scripts=$(dirname "$(realpath "${BASH_SOURCE[0]}")")

exec "$scripts/with-openmp.sh" "$scripts/test.sh" "$@"
