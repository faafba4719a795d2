#!/usr/bin/env bash
# Packs the built programs for a GPU host that has CUDA and none of our other libraries.
#
#   tools/pack.sh [--host-blas] FOLDER
#
# Run them there as FOLDER/paddle_like, FOLDER/paddle_like_test and so on. --host-blas leaves
# OpenBLAS out, so that the host's own is used. BUILD_DIR names the build (default: build).
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
build=${BUILD_DIR:-$root/build}

from_host='libcu.*|libnv.*|ld-linux.*|libc|libm|libdl|librt|libpthread|libstdc\+\+|libgcc_s'
if [[ ${1:-} == --host-blas ]]; then
  from_host+='|libopenblas|libgfortran|libquadmath'
  shift
fi
if [[ $# -ne 1 || $1 == -* ]]; then
  echo "usage: tools/pack.sh [--host-blas] FOLDER" >&2
  exit 2
fi
if [[ ! -x $build/bin/paddle_like ]]; then
  echo "pack.sh: nothing is built in $build; run tools/test.sh first" >&2
  exit 2
fi
pack=$1
mkdir -p "$pack/bin" "$pack/lib/mpi"

for program in "$build"/bin/*; do
  name=$(basename "$program")
  strip -o "$pack/bin/$name" "$program"
  cat >"$pack/$name" <<'LAUNCHER'
#!/bin/sh
here=$(dirname "$(readlink -f "$0")")
export LD_LIBRARY_PATH="$here/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
command -v mpirun >/dev/null || LD_LIBRARY_PATH="$here/lib/mpi:$LD_LIBRARY_PATH"
export PADDLE_LIKE_SHARED="${PADDLE_LIKE_SHARED:-$here/shared}"
exec "$here/bin/$(basename "$0")" "$@"
LAUNCHER
  chmod +x "$pack/$name"
done

ldd "$build"/bin/* | awk '$2 == "=>" && $3 ~ /^\// { print $3 }' | sort -u |
  grep -Ev "/($from_host)\.so" | xargs -d '\n' cp --dereference --target-directory="$pack/lib"
# A host that has mpirun must use its own MPI.
find "$pack/lib" -maxdepth 1 -regextype egrep -regex '.*/lib(mpi|open-|pmix|hwloc|event).*' -exec mv -t "$pack/lib/mpi" {} +

# The Python module runs only under the version of Python that it was built for.
[[ ! -d $build/python ]] || cp -r --dereference "$build/python" "$pack/"
# A fault from before the library's last build could crash for that reason, and pass for caught.
rm -rf "$pack/faults"
if [[ -d $build/faults && ! $build/faults/paddle_like_shared_test -nt $build/libpaddle_like_open.so ]]; then
  echo "pack.sh: the planted faults are out of date and left out; run tools/faults/plant.py build gpu" >&2
elif [[ -d $build/faults ]]; then
  mkdir "$pack/faults"
  find -H "$build/faults" -type f -newer "$build/libpaddle_like_open.so" -exec cp -t "$pack/faults" {} +
  strip -o "$pack/lib/libpaddle_like_open.so" "$build/libpaddle_like_open.so"
fi

shared=$(sed -n 's/^PADDLE_LIKE_SHARED:PATH=//p' "$build/CMakeCache.txt")
for data in matrices circuits; do
  [[ -d $shared/$data ]] || continue
  mkdir -p "$pack/shared"
  cp -r --no-preserve=mode "$shared/$data" "$pack/shared/"
done
echo "packed $(du -sh "$pack" | cut -f1) into $pack"
