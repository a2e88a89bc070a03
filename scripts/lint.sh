#!/usr/bin/env bash
# Usage: scripts/lint.sh [CMAKE_ARGUMENT...]
#
# Checks all code: clang-format, clang-tidy and each header compiled alone for C++, ShellCheck for
# scripts, ruff and mypy for Python. It runs every check, and fails if any did. Trilinos's headers
# come from a root of Debian sid, which needs root or sudo. WEFT_TIDY_ONLY, a regular expression,
# picks the files for clang-tidy.
lib=$(dirname "$(realpath "${BASH_SOURCE[0]}")")/lib
unset Kokkos_ROOT KokkosKernels_ROOT # clang-tidy cannot parse nvcc's commands.
source "$lib/build.sh"
source "$lib/cuda.sh"
source "$lib/sid.sh"

# list ARRAY PATTERN... fills the array with the project's files that match.
list() {
  mapfile -t "$1" < <(git ls-files --cached --others --exclude-standard -- "${@:2}" |
    grep -vxFf <(git ls-files --deleted))
}

failed=()
check() {
  echo "lint: $1"
  "${@:2}" || failed+=("$1")
}

readme_shows_example() { [[ $(<README.md) == *"$(<example/square.cpp)"* ]]; }

# run_tidy ARGUMENT... checks each file whose name is on standard input, ended by a null. Unlike its
# forerunners, version 22 spends no time on checking system headers.
run_tidy() {
  # Clang blames the caller for what libstdc++ 12 deprecates and then uses itself.
  { grep -zE "${WEFT_TIDY_ONLY:-}" || true; } |
    xargs -0 -I {} -P "$CMAKE_BUILD_PARALLEL_LEVEL" clang-tidy-22 --quiet --config-file=.clang-tidy \
      --extra-arg=-Wno-{deprecated-declarations,unknown-warning-option} {} "$@" 2>&1 |
    sed '/^[0-9]* warnings\? generated\.$/d'
}

# Parsing Kokkos and GoogleTest would take half of clang-tidy's time. Sets flags to what finds them.
precompile_for_tidy() {
  read -ra flags < <(grep '"command".*/unit_test/support/main.cpp' "$build_dir/compile_commands.json" |
    grep -oE -- ' (-isystem |-std=|-D|-fopenmp|-pthread)[^ ]*' | paste -s)
  printf '#include <%s>\n' complex random gtest/gtest.h Kokkos_Core.hpp >"$build_dir/tidy.hpp"
  clang++-22 "${flags[@]}" -fpch-instantiate-templates "$build_dir/tidy.hpp" -o "$build_dir/tidy.pch"
}

# Templates are checked through their instances for one index width. A file that this build leaves
# out, such as one that needs CUDA or MKL, gets the flags of its neighbours.
tidy() {
  local sources flags instance
  list sources '*.cpp' "${trilinos_sources[@]/#/:!}"
  for instance in "$build_dir"/instances/*; do
    [[ $instance == *_64_* && -f ${instance%_64_[36][24].cpp}_32_32.cpp ]] || sources+=("$instance")
  done
  precompile_for_tidy || return
  printf '%s\0' "${sources[@]}" |
    run_tidy -p "$build_dir" --extra-arg=-isystem{"$cuda_root","$mkl_root"}/include \
      "${flags[@]/#/--extra-arg=}" --extra-arg={-O0,-include-pch,"$build_dir/tidy.pch"}
}

# These are read with the headers of Debian sid's Trilinos. Clang refuses Kokkos Kernels 3.4's.
trilinos_sources=('*/trilinos/*.cpp' '*/kokkos_kernels/*.cpp' '*/kokkos_kernels.cpp' src/gallery/pde.cpp)
tidy_trilinos() {
  local sources mpi=("$trilinos_root"/usr/lib/*/openmpi/include)
  list sources "${trilinos_sources[@]}"
  printf '%s\0' "${sources[@]}" |
    run_tidy -- -std=c++20 -DOMPI_SKIP_MPICXX -I{src,unit_test,perf_test,"$build_dir/include"} \
      -isystem{"$trilinos_root"/usr/include/{trilinos,kokkos},"${mpi[0]}"}
}

cd "$weft_root" || exit
need git clang-format clang-22 clang-tidy-22 shellcheck libgraphblas-dev "${test_packages[@]}"
mkl_root=$weft_root/build/mkl-headers
pip_environment "$mkl_root" 'mkl-include==2026.*'
find_cuda_13
export CUDAToolkit_ROOT=$cuda_root
use_build lint
rm -rf "$build_dir/instances"
configure -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DWeft_ENABLE_WERROR=ON "$@"

cpp=() shell=() python=()
list cpp '*.cpp' '*.hpp'
list shell '*.sh' .ci/run
list python '*.py'
((${#cpp[@]})) || die "git lists no sources; run this in a clone"

check clang-format clang-format --dry-run --Werror "${cpp[@]}"
check shellcheck shellcheck "${shell[@]}"
if ((${#python[@]})); then
  tools=$weft_root/build/python-lint
  pip_environment "$tools" 'ruff==0.17.*' 'mypy==2.4.*'
  check "ruff check" "$tools/bin/ruff" check --no-cache "${python[@]}"
  check "ruff format" "$tools/bin/ruff" format --no-cache --line-length=100 --diff "${python[@]}"
  check mypy "$tools/bin/mypy" --strict --cache-dir=build/mypy "${python[@]}"
fi
check "the README shows example/square.cpp" readme_shows_example
check "each header alone" build weft_header_check
check "the code in the docs" build weft_docs_check
check clang-tidy tidy
make_trilinos_root
check "clang-tidy on Trilinos" tidy_trilinos

((${#failed[@]} == 0)) || die "failed: $(printf '[%s] ' "${failed[@]}")"
