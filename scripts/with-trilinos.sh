#!/usr/bin/env bash
# Usage: scripts/with-trilinos.sh COMMAND [ARGUMENT...]
#
# As with-openmp.sh, but with Debian sid's Trilinos 16 and Open MPI, and building in build/trilinos.
source "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/lib/sid.sh"

(($#)) || die "give a command to run, such as mpiexec"
make_trilinos_root
# All ranks are on this machine, so Open MPI need not look for a network.
export OMPI_MCA_pml=${OMPI_MCA_pml:-ob1} OMPI_MCA_btl=${OMPI_MCA_btl:-self,sm}
run_in "$trilinos_root" trilinos "$@"
