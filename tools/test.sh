#!/usr/bin/env bash
# Builds everything and runs the tests. Arguments, such as --require_gpu, go to each test program.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
bin=${BUILD_DIR:-$root/build}/bin

"$root/tools/build.sh"
status=0
for program in paddle_upstream_test paddle_like_compat_test paddle_like_test; do
  echo "== $program"
  if [[ $program == paddle_upstream_test && ! -x $bin/$program ]]; then
    echo "skipped: Paddle's own MulOpTest.cpp is absent"
  else
    "$bin/$program" --gtest_brief=1 "$@" || status=1
  fi
done
exit $status
