#!/usr/bin/env bash
# Checks what tools/pack.sh has packed, on a GPU host that need not be able to build it.
#
#   tools/check-gpu.sh FOLDER [CHECK...]
#
# The checks, of which all run if none is named:
#   tests      the gtest programs, with --require_gpu
#   small      the sweep with the shared memory and the generated kernels of Turing, and then of Ada
#   python     the Python package's tests, and the command under mpirun
#   memcheck, initcheck, racecheck    the sweep under that tool of compute-sanitizer
#   faults     the GPU's planted faults; run `tools/faults/plant.py build gpu` before packing
#   steady     100,000 calls without growth of memory
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
if [[ ! -x ${1:-}/paddle_like_test ]]; then
  echo "usage: tools/check-gpu.sh FOLDER [CHECK...], with a folder from tools/pack.sh" >&2
  exit 2
fi
pack=$(cd "$1" && pwd)
shift
! "$pack/paddle_like" info | grep '^GPU: none' >&2 || exit 1
export LD_LIBRARY_PATH="$pack/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
export PADDLE_LIKE_CACHE=${PADDLE_LIKE_CACHE-$pack/kernel-cache}

# The tools do much of their work on the host, so each core takes a shard of the sweep.
sanitize() {
  local shards
  shards=$(($(nproc) < 16 ? $(nproc) : 16))
  seq 0 $((shards - 1)) | OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 GTEST_TOTAL_SHARDS=$shards \
    xargs -P 0 -I {} env GTEST_SHARD_INDEX={} compute-sanitizer --error-exitcode 1 --tool "$@" \
    "$pack/bin/paddle_like_test" --gtest_brief=1 --require_gpu --gtest_filter='*/GpuVsCpu.*'
}

as_card() {
  PADDLE_LIKE_TEST_SHARED_KB=$1 PADDLE_LIKE_TEST_PTX=$2 "$pack/paddle_like_test" --gtest_brief=1 --require_gpu \
    --gtest_filter='*/GpuVsCpu.*:RoundsOnGpu.*:PlanOnGpu.*'
}

status=0
[[ $# -gt 0 ]] || set -- tests small python memcheck initcheck racecheck faults steady
for check in "$@"; do
  echo "==== $check"
  case $check in
    tests) printf '%s\n' "$pack"/*_test | xargs -I {} env {} --gtest_brief=1 --require_gpu ;;
    small)
      as_card 64 75 && as_card 99 89
      ;;
    python)
      PADDLE_LIKE_COMMAND=$pack/paddle_like PADDLE_LIKE_DEVICE=gpu PADDLE_LIKE_NEEDS_MPI=1 PYTHONPATH=$pack/python \
        python3 -m pytest -q -rs -p no:cacheprovider "$root/paddle_like/python/tests" "$root/tools/tests/test_mpi.py" --require_gpu
      ;;
    memcheck | initcheck) sanitize "$check" ;;
    # It also reports cuSPARSE's own SpMV and SDDMM kernels, unless it is held to ours.
    racecheck) sanitize racecheck --kernel-name 'regex=paddle|contract' ;;
    faults) python3 "$root/tools/faults/plant.py" run "$pack/faults" gpu ;;
    steady) "$pack/paddle_like_bench" --benchmark_filter=^steady ;;
    *) echo "check-gpu.sh: there is no check named $check" >&2 && exit 2 ;;
  esac || { status=1 && echo "==== $check FAILED"; }
done
exit $status
