#!/usr/bin/env bash
# Rebuilds what has changed, and runs the sweep and the gtests of one folder under function/.
#
#   tools/test-family.sh mul [--require_gpu]
#
# It needs a configured build, which tools/test.sh leaves.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
build=${BUILD_DIR:-$root/build}
folder=$root/function/${1:-}
if [[ $# -eq 0 || ! -d $folder ]]; then
  echo "usage: tools/test-family.sh FAMILY [FLAG...], where FAMILY is a folder under function/" >&2
  exit 2
fi
shift
cmake --build "$build" --parallel "$(nproc)" --target paddle_like_test

# The sweep's suites are named after the functions, whose names stand in the family's sources.
filter=
for name in $("$build/bin/paddle_like_test" --gtest_list_tests | sed -n 's|/CpuVsRef\..*||p'); do
  ! grep -rqF --exclude='*Test.cpp' --exclude='*Bench.cpp' "\"$name\"" "$folder" || filter+="$name/*:"
done
filter+=$(grep -rhoP --include='*Test.cpp' '^TEST(_[FP])?\(\K\w+' "$folder" | sort -u | sed 's|.*|&.*:*/&.*|' | paste -sd:)
export PADDLE_LIKE_CACHE=${PADDLE_LIKE_CACHE-$build/kernel-cache}
exec "$build/bin/paddle_like_test" --gtest_brief=1 --gtest_filter="$filter" "$@"
