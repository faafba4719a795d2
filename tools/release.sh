#!/usr/bin/env bash
# The checks before a release, beyond those of .ci/run. Arguments name some of:
#   example    the first run of a newcomer, in a build of its own
#   plain      the build without CUDA and MPI, and without precompiled headers, with its tests
#   vectors    the CPU's sweep on AVX2 and on the baseline instruction set
#   sanitized  the sweep and the slow tests under the address and undefined-behaviour sanitizers
#   fuzz       the readers, for a minute each
#   faults     faults planted in the CPU's code, each of which the sweep must catch
#   hosts      FetchContent, a wheel and a git URL
#   gpu        the tests with --require_gpu, and tools/check-gpu.sh; only if named
set -euo pipefail
cd "$(dirname "$0")/.."
build=${BUILD_DIR:-$PWD/build}
# Precompiled headers would hide a missing #include.
plain="-DPADDLE_LIKE_CUDA=OFF -DPADDLE_LIKE_MPI=OFF -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON"

[[ $# -gt 0 ]] || set -- example plain vectors sanitized fuzz faults hosts
for check in "$@"; do
  echo "==== $check"
  case $check in
    example) env -u BUILD_DIR tools/example.sh ;;
    plain)
      BUILD_DIR=$PWD/build-cpu CMAKE_ARGS=$plain PYTHON_EXTRAS=scipy tools/test.sh
      ;;
    vectors)
      tools/build.sh paddle_like_test
      for pair in AVX2:Haswell baseline:Prescott; do
        PADDLE_LIKE_TEST_VECTORS=${pair%:*} OPENBLAS_CORETYPE=${pair#*:} \
          "$build/bin/paddle_like_test" --gtest_brief=1 --gtest_filter='*/CpuVsRef.*'
      done
      ;;
    sanitized) tools/test-sanitized.sh --slow ;;
    fuzz)
      BUILD_DIR=$PWD/build-cpu CMAKE_ARGS=$plain tools/build.sh paddle_like_static
      tools/fuzz/run.sh
      ;;
    faults)
      tools/build.sh paddle_like_test
      python3 tools/faults/plant.py build cpu
      python3 tools/faults/plant.py run "$build/faults" cpu
      ;;
    gpu)
      tools/test.sh --require_gpu
      python3 tools/faults/plant.py build gpu
      tools/pack.sh "$build/pack"
      tools/check-gpu.sh "$build/pack" small memcheck initcheck racecheck faults steady
      ;;
    hosts) tools/test-hosts.sh fetched wheel git ;;
    *) echo "release.sh: there is no check named $check" >&2 && exit 2 ;;
  esac
done
