#!/usr/bin/env bash
# Usage: scripts/run.sh [ARGUMENT...]
#
# Installs what is missing, builds the weft tool and runs it. Without arguments it multiplies a
# generated problem. Set Kokkos_ROOT to use your own Kokkos.
source "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/lib/build.sh"

use_build "${WEFT_BUILD:-default}"
build_tool
(($#)) || set -- multiply --case small3d
exec "$build_dir/bin/weft" "$@" 9>&-
