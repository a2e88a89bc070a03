#!/usr/bin/env bash
# Usage: scripts/fuzz.sh [SECONDS [LIBFUZZER_OPTION...]]
#
# Fuzzes the Matrix Market reader under AddressSanitizer and UndefinedBehaviorSanitizer, by default
# for 20 minutes. The corpus stays in build/fuzz for the next run, as does any input that fails.
unset Kokkos_ROOT KokkosKernels_ROOT
source "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/lib/build.sh"

need clang-22 libclang-rt-22-dev "${test_packages[@]}"
export CXX=clang++-22
use_build fuzz
configure -DWeft_ENABLE_{TOOL,BENCHMARK,EXAMPLE}=OFF -DWeft_SCALARS=double -DWeft_INDICES=32_32
build weft_fuzz_reader

cd "$build_dir" || exit
mkdir -p corpus
for field in 'real|-1.5e3' 'integer|7' 'complex|1.5D+00 nan' 'pattern|'; do
  value=${field#*|}
  for symmetry in general symmetric skew-symmetric hermitian; do
    form="${field%|*} $symmetry"
    printf '%s\n' "%%MatrixMarket matrix coordinate $form" '% A comment' '3 3 3' {'3 1','2 1','3 1'}" $value" \
      >"corpus/coordinate $form"
    printf '%s\r\n' "%%MatrixMarket matrix array $form" '2 2' "$value"{,,} >"corpus/array $form"
  done
done
printf '%s\n' '%%MatrixMarket vector coordinate real general' '4 2' '3 inf' '1 .5' >corpus/vector
gzip <"$weft_root/example/laplacian.mtx" >corpus/gzip
exec bin/weft_fuzz_reader -max_total_time="${1:-1200}" -timeout=10 -malloc_limit_mb=256 "${@:2}" corpus
