# shellcheck shell=bash
# Roots of Debian sid under build/: one with its Kokkos 5 with OpenMP, and one with its Trilinos 16.
# Both need sid's C library, and the two packages of Kokkos cannot be installed together.

source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

sid_root=$weft_root/build/sid-root
trilinos_root=$weft_root/build/trilinos-root

# install_in ROOT PACKAGE... uses the signed index that debootstrap fetched.
install_in() {
  as_root chroot "$1" /usr/bin/env --unset=TMPDIR DEBIAN_FRONTEND=noninteractive \
    apt-get install --yes --no-install-recommends "${@:2}"
}

# fail_to_make ROOT shows the end of its log.
fail_to_make() {
  tail -n 20 "$1.log" >&2
  die "could not make $1"
}

make_sid_root() (
  packages=(g++ cmake ninja-build zlib1g-dev libcli11-dev libgtest-dev nlohmann-json3-dev
    libkokkos-dev)
  lock sid-root
  [[ -d $sid_root ]] && recorded "$sid_root.packages" "${packages[*]}" && exit
  need debootstrap
  say "Making a root of Debian sid in $sid_root; the log is $sid_root.log"
  rm -f "$sid_root.packages"
  as_root rm -rf --one-file-system "$sid_root"
  # The mounts that debootstrap makes end with its namespace, even when it is interrupted.
  {
    as_root env PATH="$PATH:/usr/sbin" unshare --mount \
      debootstrap --variant=minbase sid "$sid_root" && install_in "$sid_root" "${packages[@]}"
  } </dev/null &>"$sid_root.log" || fail_to_make "$sid_root"
  # Kokkos's CMake files name two archives, empty of code, that the package leaves out.
  libraries=$(as_root chroot "$sid_root" sh -c 'dirname /usr/lib/*/libkokkoscore.so')
  for name in algorithms simd; do
    as_root chroot "$sid_root" ar rc "$libraries/libkokkos$name.a"
  done
  echo "${packages[*]}" >"$sid_root.packages"
)

# A copy of the other root. The minus sign has apt remove a package.
make_trilinos_root() (
  packages=(libkokkos-dev- libopenmpi-dev openmpi-bin trilinos-all-dev libptscotch-dev)
  make_sid_root
  contents="$(<"$sid_root.packages") ${packages[*]}"
  lock trilinos-root
  [[ -d $trilinos_root ]] && recorded "$trilinos_root.packages" "$contents" && exit
  say "Installing Trilinos in $trilinos_root; the log is $trilinos_root.log"
  rm -f "$trilinos_root.packages"
  as_root rm -rf --one-file-system "$trilinos_root"
  {
    as_root cp -a "$sid_root" "$trilinos_root" && install_in "$trilinos_root" "${packages[@]}"
  } </dev/null &>"$trilinos_root.log" || fail_to_make "$trilinos_root"
  echo "$contents" >"$trilinos_root.packages"
)

# run_in ROOT BUILD COMMAND [ARGUMENT...] runs the command as you, with the root's /usr and /etc in
# place of the system's. The scripts then build in build/BUILD.
run_in() {
  [[ -L /lib ]] || die "this needs a system with a merged /usr, such as Debian 12"
  # sudo clears the environment, so what the command needs goes along as arguments.
  local name settings=(PATH=/usr/bin:/usr/sbin "HOME=${HOME:-/}" Kokkos_ROOT=/usr "WEFT_BUILD=$2")
  local kept='(WEFT|OMP|OMPI|KOKKOS|GTEST)_.*|CMAKE_BUILD_PARALLEL_LEVEL|TERM|TMPDIR'
  for name in $(compgen -e | grep -xE "$kept"); do
    settings+=("$name=${!name}")
  done
  # shellcheck disable=SC2016  # The inner shell expands them.
  as_root unshare --mount \
    sh -ec 'mount --bind "$0/etc" /etc; mount --bind "$0/usr" /usr; exec "$@"' "$1" \
    /usr/bin/setpriv --reuid="$EUID" --regid="$(id -g)" --groups="$(id -G | tr ' ' ,)" \
    /usr/bin/env --ignore-environment "${settings[@]}" "${@:3}"
}
