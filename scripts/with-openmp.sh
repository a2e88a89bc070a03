#!/usr/bin/env bash
# Usage: scripts/with-openmp.sh COMMAND [ARGUMENT...]
#
# Runs a command, such as scripts/run.sh or scripts/test.sh, with Debian sid's compiler and its
# Kokkos 5 with OpenMP. Those two then build in build/openmp. The command runs as you and sees your
# files; only for it, sid's /usr and /etc stand in for the system's. Needs root or sudo.
source "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/lib/sid.sh"

(($#)) || die "give a command to run, such as scripts/run.sh"
make_sid_root
run_in "$sid_root" openmp "$@"
