#!/usr/bin/env bash
# Builds the command and the example, and runs the example on every device.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

# Without a GPU, most of a build's time would go into code that cannot run. A folder of its own
# leaves build/ free for the tests, which do compile that code.
if ! nvidia-smi -L >/dev/null 2>&1 && [[ -z ${BUILD_DIR:-} ]]; then
  export BUILD_DIR=$root/build-example
  export CMAKE_ARGS="-DPADDLE_LIKE_CUDA=OFF -DPADDLE_LIKE_MPI=OFF -DPADDLE_LIKE_TESTS=OFF -DPADDLE_LIKE_QUICK=ON ${CMAKE_ARGS:-}"
fi
bin=${BUILD_DIR:-$root/build}/bin
"$root/tools/build.sh" paddle_like_command paddle_like_example
"$bin/paddle_like_example"
echo "The command is $bin/paddle_like"
