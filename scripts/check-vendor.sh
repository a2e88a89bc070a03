#!/usr/bin/env bash
# Usage: scripts/check-vendor.sh
#
# Compiles src/weft/vendor with the host compiler against CUDA 13's headers and without Kokkos's,
# then links it to cuSPARSE. A deprecated or missing call is an error. It needs no GPU.
source "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/lib/cuda.sh"

need g++
find_cuda_13
cd "$weft_root/src" || exit
mkdir -p ../build/vendor
sources=(weft/vendor/*.cpp)
"${CXX:-c++}" -std=c++20 -O2 -Wall -Wextra -Wshadow -Werror -I. -isystem "$cuda_root/include" \
  -fPIC -shared -o ../build/vendor/vendor.so "${sources[@]}" weft/core/{error,memory}.cpp \
  -Wl,--no-undefined -L"$cuda_root/lib64" -lcusparse -lcudart
echo "${#sources[@]} files compile and link with the cuSPARSE in $cuda_root"
