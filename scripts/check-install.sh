#!/usr/bin/env bash
# Usage: scripts/check-install.sh
#
# Uses Weft as other projects do: installed and then moved, and as a shared library built in a
# subdirectory. Each builds and runs the example.
source "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/lib/build.sh"

# try_project SOURCE NAME [CMAKE_ARGUMENT...]
try_project() {
  cmake -S "$1" -B "$scratch/$2" -G Ninja "${@:3}"
  cmake --build "$scratch/$2"
  ctest --test-dir "$scratch/$2" --output-on-failure --no-tests=error
}

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

use_build "${WEFT_BUILD:-default}"
build_tool
match_cuda_toolkit
cmake --install "$build_dir" --prefix "$scratch/installed" >/dev/null
mv "$scratch/installed" "$scratch/moved"
if grep -rlF "$weft_root" "$scratch"/moved/{include,lib*/cmake}; then
  die "these installed files name the source tree"
fi
# A user's own semiring compiles the engines, so those that its header names are installed. No
# other private header is.
include=$scratch/moved/include
if find "$include" -name '*_impl.hpp' -printf '%P\n' |
  grep -vxFf <(sed -n 's/^#include <\(.*\)>$/\1/p' "$include/weft/semiring/engines.hpp"); then
  die "these private headers were installed; a public header includes them"
fi
"$scratch/moved/bin/weft" --version

# The package must find its Kokkos unaided.
Kokkos_ROOT='' try_project "$weft_root/example" outside -DCMAKE_PREFIX_PATH="$scratch/moved"
try_project "$weft_root/example/subdirectory" parent -DBUILD_SHARED_LIBS=ON
