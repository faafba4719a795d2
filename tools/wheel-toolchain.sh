#!/usr/bin/env bash
# Puts into FOLDER a compiler and libraries whose programs run on glibc 2.28, the oldest that CUDA 13 runs on.
# FOLDER/toolchain.cmake selects them. It needs micromamba, and tools/wheel.sh calls it.
#
#   tools/wheel-toolchain.sh FOLDER
set -euo pipefail
prefix=$1
[[ ! -f $prefix/toolchain.cmake ]] || exit 0
if ! command -v micromamba >/dev/null; then
  echo "wheel-toolchain.sh: micromamba is not installed; see https://mamba.readthedocs.io" >&2
  exit 1
fi
conda() { micromamba "$@" --yes --quiet --override-channels --channel conda-forge; }

# Later builds of gflags need a newer libstdc++.
conda create --prefix "$prefix" gxx_linux-64=12 sysroot_linux-64=2.28 glog=0.6 'gflags=2.2.2=he1b5a44*' fmt=9 \
  nlohmann_json=3.11 zlib libgfortran5 '_openmp_mutex=*=*gnu'
# Its dependencies would put LLVM's OpenMP in the place of GNU's, and that aborts beside Intel's.
conda install --prefix "$prefix" --no-deps 'openblas=0.3.30=openmp*' 'libopenblas=0.3.30=openmp*'

# Systems with glibc 2.28 may have only GCC 7's libstdc++. The linker takes what that lacks from GCC 12's archive.
conda create --prefix "$prefix/oldest" libstdcxx-ng=7.5
mkdir "$prefix/first"
echo "INPUT($prefix/oldest/lib/libstdc++.so.6 -l:libstdc++.a)" >"$prefix/first/libstdc++.so"

# Debian's Highway needs nothing new, whereas conda-forge's needs a recent libgcc.
mkdir -p "$prefix/lib/x86_64-linux-gnu/cmake"
cp -r /usr/include/hwy "$prefix/include"
cp -a /usr/lib/x86_64-linux-gnu/libhwy* "$prefix/lib/x86_64-linux-gnu"
cp -r /usr/lib/x86_64-linux-gnu/cmake/hwy "$prefix/lib/x86_64-linux-gnu/cmake"

mkdir "$prefix/licenses"
cp /usr/share/doc/libhwy-dev/copyright "$prefix/licenses/highway.txt"
cp -r "$prefix/share/licenses/gcc-libs" "$prefix/licenses/gcc"
for package in fmt gflags glog libopenblas nlohmann_json; do
  unpacked=$(python3 -c 'import json, sys; print(json.load(sys.stdin)["extracted_package_dir"])' <"$prefix/conda-meta/$package"-[0-9]*.json)
  cp -r "$unpacked/info/licenses" "$prefix/licenses/$package"
done

cat >"$prefix/toolchain.cmake" <<EOF
set(CMAKE_CXX_COMPILER "$prefix/bin/x86_64-conda-linux-gnu-g++")
set(CMAKE_ASM_COMPILER "$prefix/bin/x86_64-conda-linux-gnu-gcc")
set(CMAKE_CUDA_HOST_COMPILER "\${CMAKE_CXX_COMPILER}")
list(PREPEND CMAKE_PREFIX_PATH "$prefix")
set(CMAKE_LIBRARY_ARCHITECTURE x86_64-linux-gnu)
foreach(kind EXE SHARED MODULE)
  set(CMAKE_\${kind}_LINKER_FLAGS_INIT "-L$prefix/first -Wl,--exclude-libs,libstdc++.a,-rpath-link,$prefix/oldest/lib:$prefix/lib:$prefix/lib/x86_64-linux-gnu")
endforeach()
set(PADDLE_LIKE_LICENSES "$prefix/licenses")
EOF
