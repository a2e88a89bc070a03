# shellcheck shell=bash
# CUDA 13, for the checks that compile without a GPU.

source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# Sets cuda_root to the toolkit of the nvcc on the PATH if that is CUDA 13, and otherwise to
# NVIDIA's Python packages of it, installed under build/.
find_cuda_13() {
  if [[ $(nvcc --version 2>/dev/null) == *"release 13."* ]]; then
    # What is on the PATH may be a wrapper; nvcc itself knows where it lives.
    cuda_root=$(nvcc --dryrun -x cu -E /dev/null 2>&1 | sed -n 's/^#\$ TOP=//p')
    cuda_root=$(realpath "$cuda_root")
    [[ -f $cuda_root/include/cusparse.h ]] && return
  fi
  local environment=$weft_root/build/cuda-13 library
  pip_environment "$environment" 'cuda-toolkit[nvcc,crt,nvvm,cudart,cccl,cusparse]==13.0.*'
  cuda_root=$(echo "$environment"/lib/python*/site-packages/nvidia/cu13)
  # The packages lack the unversioned names that linkers look for.
  for library in "$cuda_root"/lib/lib*.so.*; do
    ln -sf "${library##*/}" "${library%.so.*}.so"
  done
  ln -sfn lib "$cuda_root/lib64"
}
