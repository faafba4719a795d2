#!/usr/bin/env bash
# Uses the library from outside the checkout, in each of the named ways, or else in all four:
#   installed   the tutorial, on a moved copy of the package in BUILD_DIR, shared and static
#   fetched     the tutorial, with FetchContent
#   wheel, git  the Python package, from a wheel or a git URL
# The last three build the committed sources again. CMAKE_ARGS holds further options for them.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
build=${BUILD_DIR:-$root/build}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
read -ra options <<<"${CMAKE_ARGS:-}"

quietly() {
  "$@" >log 2>&1 || { cat log && return 1; }
}

tutorial() {
  rm -rf tutorial && cp -r "$root/tools/tutorial" .
  quietly cmake -G Ninja -S tutorial -B tutorial/build "$@"
  quietly cmake --build tutorial/build --parallel "$(nproc)"
  PADDLE_LIKE_CHECK=1 PADDLE_LIKE_CHECK_THROW=1 tutorial/build/host | tee log
  grep -q '^4 calls checked' log
  tutorial/build/host_test --gtest_brief=1 | tee log
  grep -Eq '^[0-9]{2} passed' log
  tutorial/build/host_bench --sizes=m=100,n=100 2>&1 | tee log
  grep -q '^cpu/RowDot/float64.*GB/s' log
  [[ ! -x tutorial/build/host_on_ranks ]] ||
    mpirun --allow-run-as-root --oversubscribe -n 4 tutorial/build/host_on_ranks
}

# A twin that drops a term must fail the sweep, and be caught, saved and replayed.
plant() {
  sed -i 's/j < a.extent(2);/j + (sizeof(Sum) == 4) < a.extent(2);/' tutorial/RowDot.cpp
  quietly cmake --build tutorial/build --parallel "$(nproc)"
  tutorial/build/host_test >log && return 1
  grep -m 1 'still fails.*with m = 1, n = 1:' log
  PADDLE_LIKE_CHECK=1 tutorial/build/host >log 2>&1 || true
  grep 'cross-check against RowDot' log
  tutorial/build/host_command run --replay="$(echo paddle_like_mismatches/RowDot-*)" >log && return 1
  grep '^differs from RowDot' log
  moved/bin/paddle_like check --plugin=tutorial/build/librow_dot_plugin.so >log 2>&1 && return 1
  grep '^RowDot .*FAILED' log
}

python_package() {
  rm -rf venv && python3 -m venv venv
  quietly venv/bin/pip install "$@"
  venv/bin/python -c '
import importlib.resources, numpy, paddle_like as pl
assert pl.matmul(numpy.eye(2), [3.0, 4.0]).tolist() == [3, 4]
assert pl.simulate("OPENQASM 2.0; qreg q[2]; U(pi, 0, 0) q[1];", shots=5).counts == {"10": 5}
assert {"py.typed", "_core.pyi"} <= {file.name for file in importlib.resources.files(pl).iterdir()}
print("paddle_like", pl.__version__, "works in Python")'
  rm -rf tutorial && cp -r "$root/tools/tutorial" .
  quietly cmake -G Ninja -S tutorial -B tutorial/build \
    -Dpaddle_like_DIR="$(venv/bin/python -c 'import paddle_like; print(paddle_like.cmake_dir())')"
  quietly cmake --build tutorial/build --target row_dot_plugin
  venv/bin/paddle_like check --plugin=tutorial/build/librow_dot_plugin.so RowDot
}

[[ $# -gt 0 ]] || set -- installed fetched wheel git
for way in "$@"; do
  case $way in
    installed)
      quietly cmake --install "$build" --prefix "$work/first"
      mv first moved
      moved/bin/paddle_like --version
      quietly moved/bin/gemm_validate
      tutorial -DCMAKE_PREFIX_PATH="$work/moved" -DPADDLE_LIKE_STATIC=ON
      tutorial -DCMAKE_PREFIX_PATH="$work/moved"
      plant
      ;;
    fetched) tutorial -DPADDLE_LIKE_URL="file://$root" "${options[@]}" ;;
    wheel)
      git clone -q "$root" source
      quietly source/tools/wheel.sh
      mv source/dist/*.whl . && rm -rf source
      python_package ./*.whl
      ;;
    git) python_package "git+file://$root" ;;
    *) echo "usage: tools/test-hosts.sh [installed] [fetched] [wheel] [git]" >&2 && exit 2 ;;
  esac
done
