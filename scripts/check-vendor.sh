#!/usr/bin/env bash
# Usage: scripts/check-vendor.sh
#
# Compiles src/weft/vendor with the host compiler against CUDA 13's headers and without Kokkos's,
# then links it to cuSPARSE. A deprecated or missing call is an error. It then compiles those files
# that hipSPARSE can serve against Debian's headers for it. It needs no GPU.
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

# Only the headers are unpacked, since the packages depend on gigabytes of GPU code.
hip=$weft_root/build/vendor/hip
if [[ ! -f $hip/usr/include/hipsparse/hipsparse.h ]]; then
  mkdir -p "$hip"
  fetch() { (cd "$hip" && apt-get download -qq libhipsparse-dev libamdhip64-dev); }
  fetch || { as_root apt-get update -qq && fetch; } || die "could not fetch hipSPARSE's headers"
  for package in "$hip"/libamdhip64-dev*.deb "$hip"/libhipsparse-dev*.deb; do
    dpkg-deb --extract "$package" "$hip"
  done
fi
# hipSPARSE 5.3 has neither the product's algorithms nor Csr2cscEx2.
sources=(weft/vendor/{application,library,sum}.cpp)
"${CXX:-c++}" -std=c++20 -fsyntax-only -Wall -Wextra -Wshadow -Werror -I. \
  -isystem "$hip/usr/include" -D__HIP_PLATFORM_AMD__ -DWEFT_VENDOR_HIP "${sources[@]}"
echo "${#sources[@]} files compile with hipSPARSE's headers"
