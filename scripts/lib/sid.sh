# shellcheck shell=bash
# A root of Debian sid under build/, for its Kokkos 5 with OpenMP, which needs sid's C library.

source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

sid_root=$weft_root/build/sid-root

make_sid_root() (
  packages=(g++ cmake ninja-build zlib1g-dev libcli11-dev libgtest-dev nlohmann-json3-dev
    libkokkos-dev)
  lock sid-root
  [[ -d $sid_root ]] && recorded "$sid_root.packages" "${packages[*]}" && exit
  need debootstrap
  say "Making a root of Debian sid in $sid_root; the log is $sid_root.log"
  rm -f "$sid_root.packages"
  as_root rm -rf --one-file-system "$sid_root"
  # The mounts that debootstrap makes end with its namespace, even when it is interrupted. apt
  # installs from the signed index that debootstrap has just fetched.
  if ! {
    as_root env PATH="$PATH:/usr/sbin" unshare --mount \
      debootstrap --variant=minbase sid "$sid_root" &&
      as_root chroot "$sid_root" /usr/bin/env --unset=TMPDIR DEBIAN_FRONTEND=noninteractive \
        apt-get install --yes --no-install-recommends "${packages[@]}"
  } </dev/null &>"$sid_root.log"; then
    tail -n 20 "$sid_root.log" >&2
    die "could not make the root of sid"
  fi
  # Kokkos's CMake files name two archives, empty of code, that the package leaves out.
  libraries=$(as_root chroot "$sid_root" sh -c 'dirname /usr/lib/*/libkokkoscore.so')
  for name in algorithms simd; do
    as_root chroot "$sid_root" ar rc "$libraries/libkokkos$name.a"
  done
  echo "${packages[*]}" >"$sid_root.packages"
)
