#!/usr/bin/env bash
# Usage: scripts/check-install.sh
#
# Uses Weft as other projects do: installed and then moved, unpacked from CPack's archive, and cloned
# from a git URL to be a shared library in a subdirectory. Each builds and runs the examples.
source "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/lib/build.sh"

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
Kokkos_ROOT='' try_project "$weft_root/example" "$scratch/outside" \
  -DCMAKE_PREFIX_PATH="$scratch/moved"

cpack --config "$build_dir/CPackConfig.cmake" -B "$scratch/packed"
mkdir "$scratch/unpacked"
tar -xf "$scratch"/packed/weft-*.tar.gz -C "$scratch/unpacked" --strip-components=1
Kokkos_ROOT='' try_project "$weft_root/example/tribits" "$scratch/tribits" \
  -DWeft_ROOT="$scratch/unpacked"

# The clone is of a repository made from the files as they are now, committed or not.
need git
git init --quiet --bare "$scratch/weft.git"
snapshot=(git --git-dir="$scratch/weft.git" --work-tree="$weft_root" -C "$weft_root"
  -c user.name=check -c user.email=check@localhost -c commit.gpgsign=false)
"${snapshot[@]}" add --all
"${snapshot[@]}" commit --quiet --no-verify --message=Snapshot
git clone --quiet "file://$scratch/weft.git" "$scratch/clone"
try_project "$weft_root/example/subdirectory" "$scratch/parent" -DWEFT_CLONE="$scratch/clone" \
  -DBUILD_SHARED_LIBS=ON
