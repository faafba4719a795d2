#!/usr/bin/env bash
# Builds everything and runs the tests. Arguments, such as --require_gpu, go to each test program.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
bin=${BUILD_DIR:-$root/build}/bin

"$root/tools/build.sh"
# Generated kernels stay out of the user's own cache.
export PADDLE_LIKE_CACHE=${PADDLE_LIKE_CACHE-$bin/../kernel-cache}
status=0
for program in paddle_upstream_test paddle_like_compat_test paddle_like_test; do
  echo "== $program"
  if [[ $program == paddle_upstream_test && ! -x $bin/$program ]]; then
    echo "skipped: Paddle's own MulOpTest.cpp is absent"
  else
    "$bin/$program" --gtest_brief=1 "$@" || status=1
  fi
done
for program in example_sum_matrices example_mass_operator example_wave_functions; do
  echo "== $program"
  "$bin/$program" || status=1
done
exit $status
