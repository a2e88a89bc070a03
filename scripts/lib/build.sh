# shellcheck shell=bash
# Configures and builds the project in a folder under build/. All output goes to standard error.

source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

tool_packages=(g++ cmake ninja-build zlib1g-dev libcli11-dev libtrilinos-kokkos-dev)
# shellcheck disable=SC2034  # For the scripts that source this one.
test_packages=("${tool_packages[@]}" libgtest-dev nlohmann-json3-dev libtrilinos-kokkos-kernels-dev)

export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
if [[ -n ${Kokkos_ROOT:-} ]]; then
  [[ -d $Kokkos_ROOT ]] || die "Kokkos_ROOT is $Kokkos_ROOT, which is not a folder"
  Kokkos_ROOT=$(realpath "$Kokkos_ROOT")
  export Kokkos_ROOT
fi

# CMake looks at these once, and keeps what it found.
toolchain() {
  local name
  for name in Kokkos_ROOT KokkosKernels_ROOT CUDAToolkit_ROOT CXX; do
    echo "$name=${!name:-}"
  done
  echo "source=$weft_root"
}

configured() { [[ -f $build_dir/toolchain ]]; }

# use_build NAME locks build/NAME and sets build_dir to it.
use_build() {
  lock "$1"
  build_dir=$weft_root/build/$1
  if configured && ! recorded "$build_dir/toolchain" "$(toolchain)"; then
    say "The Kokkos or the compiler has changed; configuring $build_dir afresh"
    rm "$build_dir/toolchain"
  fi
}

# configure [CMAKE_ARGUMENT...] leaves every Weft option that it is not given at its default.
configure() {
  configured || rm -rf "$build_dir/CMakeCache.txt" "$build_dir/CMakeFiles"
  rm -f "$build_dir/toolchain"
  cmake -S "$weft_root" -B "$build_dir" -G Ninja -U 'Weft_*' "$@" </dev/null >&2
  toolchain >"$build_dir/toolchain"
}

# nvcc_wrapper runs the nvcc under CUDA_ROOT, or else the first on the PATH, which may belong to
# another toolkit than Kokkos was built with.
match_cuda_toolkit() {
  local nvcc
  nvcc=$(sed -n 's/^CUDAToolkit_NVCC_EXECUTABLE:[A-Z]*=//p' "$build_dir/CMakeCache.txt")
  if [[ -z ${CUDA_ROOT:-} && -x $nvcc ]]; then
    nvcc=$(realpath "$nvcc")
    export CUDA_ROOT=${nvcc%/bin/nvcc}
  fi
}

# build [TARGET...] is silent when there is nothing to do.
build() {
  [[ $(ninja -C "$build_dir" -n "$@" 2>&1) == *"no work to do"* ]] && return
  match_cuda_toolkit
  ninja -C "$build_dir" -j "$CMAKE_BUILD_PARALLEL_LEVEL" "$@" </dev/null >&2
}

# try_project SOURCE FOLDER [CMAKE_ARGUMENT...] builds an outside project and runs its tests.
try_project() {
  cmake -S "$1" -B "$2" -G Ninja "${@:3}"
  cmake --build "$2"
  ctest --test-dir "$2" --output-on-failure --no-tests=error
}

# Builds the tool, with only the types that it uses unless the folder already has more.
build_tool() {
  configured || {
    need "${tool_packages[@]}"
    configure -DWeft_ENABLE_{TESTS,BENCHMARK,EXAMPLE}=OFF -DWeft_SCALARS='double;complex_double'
  }
  build weft_cli
}
