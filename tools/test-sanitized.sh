#!/usr/bin/env bash
# Runs the unit tests under the address and undefined-behaviour sanitizers, in build-sanitized/.
# Without arguments it leaves out the sweep and the tests on large inputs, which take several times
# as long as the rest. With --slow it runs just those. Other arguments go to gtest.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/install-packages.sh
cmake --preset sanitized
cmake --build --preset sanitized --parallel "$(nproc)"
slow='*/CpuVsRef.*:Sweep.PassesOnEvery*:Judged.Cases*:HostFunctions.LongSums*:Simulate.TheTraps*:Far.*'
slow+=':GemmValidate.Passes*:FastContract.SumsMoreThan*:FastQr.PassesLapacks*:Qr.QMayOverwrite*'
case ${1:-} in
  '') set -- --gtest_filter="-*/GpuVsCpu.*:$slow" ;;
  --slow) set -- --gtest_filter="$slow" ;;
esac
ASAN_OPTIONS=allocator_may_return_null=1 build-sanitized/bin/paddle_like_test --gtest_brief=1 "$@"
