#!/usr/bin/env bash
# Builds the command and the example, and runs the example on every device.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

"$root/tools/build.sh" paddle_like_command paddle_like_example
exec "${BUILD_DIR:-$root/build}/bin/paddle_like_example"
