#!/usr/bin/env bash
# Builds self-contained wheels into dist/, one for each Python that is named, or else for python3.
#
#   tools/wheel.sh python3.10 python3.11 python3.12
#
# The wheel for 3.12 or later also serves every later Python. The library is compiled only once, in BUILD_DIR
# (default: build-wheel). CUDAARCHS names the GPU architectures, and CMAKE_ARGS holds further options.
# It needs micromamba, which fetches the compiler.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
build=${BUILD_DIR:-$root/build-wheel}
# Turing, Ampere, Ada, Hopper, both kinds of Blackwell, and PTX for later cards.
architectures=${CUDAARCHS:-75-real;80-real;89-real;90-real;100-real;120}

"$root/tools/install-packages.sh" python3-dev python3-venv
"$root/tools/wheel-toolchain.sh" "$build/toolchain"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
python3 -m venv "$work/tools"
"$work/tools/bin/pip" install -q --disable-pip-version-check auditwheel patchelf

[[ $# -gt 0 ]] || set -- python3
for python in "$@"; do
  "$work/tools/bin/pip" --python "$(command -v "$python")" wheel --disable-pip-version-check --no-deps "$root" -w "$work/plain" \
    -C "build-dir=$build" -C "cmake.define.CMAKE_TOOLCHAIN_FILE=$build/toolchain/toolchain.cmake" \
    -C cmake.define.PADDLE_LIKE_PORTABLE=ON -C "cmake.define.CMAKE_CUDA_ARCHITECTURES=$architectures"
done
# auditwheel copies the libraries in, and fails if any of them needs a newer system.
PATH=$work/tools/bin:$PATH auditwheel repair --plat manylinux_2_28_x86_64 --only-plat --strip -w "$root/dist" "$work"/plain/*.whl
