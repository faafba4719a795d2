#!/usr/bin/env bash
# Builds everything and runs the tests. Arguments, such as --require_gpu, go to each gtest program.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
build=${BUILD_DIR:-$root/build}
bin=$build/bin

"$root/tools/install-packages.sh" python3-dev python3-venv libopenmpi-dev openmpi-bin
python=$build/venv/bin/python
[[ -x $python ]] || python3 -m venv "$build/venv"
# PYTHON_EXTRAS names the optional libraries to test with. A test skips one that is missing.
read -ra extras <<<"${PYTHON_EXTRAS-scipy jax qiskit qiskit-aer cirq-core qibo pennylane}"
"$python" -m pip install -q --no-compile --disable-pip-version-check 'nanobind>=3.1,<4' numpy pytest "${extras[@]}"
CMAKE_ARGS="-DPADDLE_LIKE_PYTHON=ON ${CMAKE_ARGS:-}" VIRTUAL_ENV=$build/venv "$root/tools/build.sh"

# Generated kernels stay out of the user's own cache.
export PADDLE_LIKE_CACHE=${PADDLE_LIKE_CACHE-$build/kernel-cache}
status=0
for program in paddle_upstream_test paddle_like_compat_test paddle_like_test; do
  echo "== $program"
  if [[ $program == paddle_upstream_test && ! -x $bin/$program ]]; then
    echo "skipped: Paddle's own MulOpTest.cpp is absent"
  else
    "$bin/$program" --gtest_brief=1 "$@" || status=1
  fi
done
for program in paddle_like_example example_sum_matrices example_mass_operator example_wave_functions; do
  echo "== $program"
  "$bin/$program" || status=1
done
echo "== Python, and the command under mpirun"
pytest=(-q -rs -p no:cacheprovider "$root/paddle_like/python/tests" "$root/tools/tests")
[[ " $* " != *" --require_gpu "* ]] || pytest+=(--require_gpu)
PADDLE_LIKE_COMMAND=$bin/paddle_like PYTHONPATH=$build/python "$python" -m pytest "${pytest[@]}" || status=1
echo "== the tutorial, against an installed package"
"$root/tools/test-hosts.sh" installed || status=1
exit $status
