#!/usr/bin/env bash
# Runs the unit tests under the address and undefined-behaviour sanitizers, in build-sanitized/.
# Arguments go to gtest. Without any it leaves out the sweep, which takes longer than all the rest.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/install-packages.sh
cmake --preset sanitized
cmake --build --preset sanitized --parallel "$(nproc)"
[[ $# -gt 0 ]] || set -- --gtest_filter='-*/CpuVsRef.*:*/GpuVsCpu.*:Sweep.PassesOnEvery*'
ASAN_OPTIONS=allocator_may_return_null=1 build-sanitized/bin/paddle_like_test --gtest_brief=1 "$@"
