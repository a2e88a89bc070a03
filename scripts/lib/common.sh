# shellcheck shell=bash
# The start of every script: where the project is, and how to install what is missing.

set -euo pipefail

weft_root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)

say() { printf '%s\n' "$*" >&2; }

die() {
  say "${0##*/}: $*"
  exit 1
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    die "this needs root, and there is no sudo: $*"
  fi
}

has_header() { "${CXX:-c++}" -std=c++20 -x c++ -E - <<<"#if !__has_include(<$1>)
#error
#endif" &>/dev/null; }

has_cmake_package() {
  local folder
  for folder in /usr/{,local/}lib{,64,/*-linux-gnu}/cmake/"$1"; do
    [[ -d $folder ]] && return
  done
  return 1
}

# Looks for what a Debian package provides, so that a copy from elsewhere counts too.
provided() {
  case $1 in
    g++) command -v "${CXX:-c++}" ;;
    ninja-build) command -v ninja ;;
    debootstrap) PATH=$PATH:/usr/sbin command -v debootstrap ;;
    python3-venv) python3 -c 'import ensurepip' ;;
    zlib1g-dev) has_header zlib.h ;;
    libcli11-dev) has_header CLI/CLI.hpp ;;
    libgraphblas-dev) has_header GraphBLAS.h ;;
    libclang-rt-22-dev) compgen -G '/usr/lib/llvm-22/lib/clang/22/lib/*/libclang_rt.fuzzer*' ;;
    libgtest-dev) has_header gtest/gtest.h ;;
    nlohmann-json3-dev) has_header nlohmann/json.hpp ;;
    libtrilinos-kokkos-dev) [[ -n ${Kokkos_ROOT:-} ]] || has_cmake_package Kokkos ;;
    libtrilinos-kokkos-kernels-dev)
      # It goes only with Trilinos's Kokkos.
      [[ -n ${Kokkos_ROOT:-} ]] || has_cmake_package KokkosKernels ||
        { has_cmake_package Kokkos && [[ ! -d /usr/include/trilinos ]]; }
      ;;
    *) command -v "$1" ;;
  esac &>/dev/null
}

# need PACKAGE... installs those that are missing.
need() {
  local package missing=()
  for package; do
    provided "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  command -v apt-get >/dev/null || die "install your system's equivalent of: ${missing[*]}"
  say "Installing ${missing[*]}"
  local apt=(as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
  (
    lock apt
    # One broken source fails the update, though the others may hold all that is needed.
    "${apt[@]}" update || say "apt-get update failed; trying the lists at hand"
    "${apt[@]}" install --yes --no-install-recommends "${missing[@]}"
  ) </dev/null >&2
}

# recorded FILE TEXT tells whether the file holds that text.
recorded() { [[ -f $1 && $(<"$1") == "$2" ]]; }

# pip_environment FOLDER REQUIREMENT... makes a virtual environment that holds the requirements.
pip_environment() {
  local folder=$1
  shift
  recorded "$folder/requirements" "$*" && return
  need python3-venv
  python3 -m venv --clear "$folder"
  "$folder/bin/pip" install --quiet "$@" >&2
  echo "$*" >"$folder/requirements"
}

# lock NAME waits until no other script works on build/NAME. Closing descriptor 9 lets the next in.
lock() {
  mkdir -p "$weft_root/build"
  exec 9>"$weft_root/build/$1.lock"
  flock 9
}
