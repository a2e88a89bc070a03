#!/usr/bin/env bash
# Usage: scripts/with-openmp.sh COMMAND [ARGUMENT...]
#
# Runs a command, such as scripts/run.sh or scripts/test.sh, with Debian sid's compiler and its
# Kokkos 5 with OpenMP. Those two then build in build/openmp. The command runs as you and sees your
# files; only for it, sid's /usr and /etc stand in for the system's. Needs root or sudo.
source "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/lib/sid.sh"

(($#)) || die "give a command to run, such as scripts/run.sh"
[[ -L /lib ]] || die "this needs a system with a merged /usr, such as Debian 12"
make_sid_root

# sudo clears the environment, so what the command needs goes along as arguments.
settings=(PATH=/usr/bin:/usr/sbin "HOME=${HOME:-/}" Kokkos_ROOT=/usr WEFT_BUILD=openmp)
kept='(WEFT|OMP|KOKKOS|GTEST)_.*|CMAKE_BUILD_PARALLEL_LEVEL|TERM|TMPDIR'
for name in $(compgen -e | grep -xE "$kept"); do
  settings+=("$name=${!name}")
done

# shellcheck disable=SC2016  # The inner shell expands them.
as_root unshare --mount sh -ec 'mount --bind "$0/etc" /etc; mount --bind "$0/usr" /usr; exec "$@"' \
  "$sid_root" /usr/bin/setpriv --reuid="$EUID" --regid="$(id -g)" --groups="$(id -G | tr ' ' ,)" \
  /usr/bin/env --ignore-environment "${settings[@]}" "$@"
