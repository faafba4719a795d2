#!/usr/bin/env bash
# Installs missing packages, and builds the named CMake targets, or all of them.
# BUILD_DIR names the folder (default: build). CMAKE_ARGS holds further options for CMake.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
build=${BUILD_DIR:-$root/build}

"$root/tools/install-packages.sh"
read -ra options <<<"${CMAKE_ARGS:-}"
[[ -f $build/CMakeCache.txt ]] || options+=(-G Ninja)
cmake -S "$root" -B "$build" "${options[@]}"
cmake --build "$build" --parallel "$(nproc)" --target "${@:-all}"
