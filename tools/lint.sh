#!/usr/bin/env bash
# Runs clang-format, shellcheck, Doxygen, ruff, mypy and clang-tidy, with warnings as errors.
# It needs a configured build, which tools/test.sh leaves. Arguments limit clang-tidy to those files.
set -euo pipefail
cd "$(dirname "$0")/.."
build=${BUILD_DIR:-$PWD/build}

# Other versions lay code out differently. From version 21 on, clang-tidy skips system headers, and
# takes less than half the time.
format=clang-format-14
version=${CLANG_TIDY_VERSION:-22}
tools/install-packages.sh $format "clang-tidy-$version" "libomp-$version-dev" shellcheck git python3-venv

git ls-files -z '*.h' '*.hpp' '*.cpp' '*.cu' '*.cuh' | xargs -0 $format --dry-run --Werror
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck

tools/api.sh

linters=$build/linters/bin
[[ -x $linters/mypy ]] || { python3 -m venv "$build/linters" && "$linters/pip" install -q ruff==0.6.9 mypy==1.11.2; }
git ls-files -z '*.py' '*.pyi' | xargs -0 "$linters/ruff" check --no-cache
git ls-files -z '*.py' '*.pyi' | xargs -0 "$linters/ruff" format --check --no-cache
# From here, the name paddle_like means the Python package, and not the folder of C++.
(cd paddle_like/python && "$linters/mypy" --config-file ../../pyproject.toml --cache-dir="$build/mypy" paddle_like ../../tools/*.py ../../tools/{bench,examples,faults}/*.py)

# clang-tidy cannot read the compiler's precompiled headers. Without them it also finds a missing #include.
mkdir -p "$build/tidy"
sed 's/-Winvalid-pch -include [^ ]*//' "$build/compile_commands.json" >"$build/tidy/compile_commands.json"

# Files that this build leaves out, such as the stub in a CUDA build, borrow a neighbour's flags.
toolkit=$(sed -n 's|^CUDAToolkit_NVCC_EXECUTABLE:[A-Z]*=\(.*\)/bin/nvcc$|\1|p' "$build/CMakeCache.txt")
tidy() {
  local flags=(-p "$build/tidy")
  if [[ -z $toolkit && $1 =~ (\.cu|Gpu(Test|Bench)?\.cpp)$ ]]; then
    echo "skipped, for want of a CUDA toolkit: $1"
    return
  elif [[ $1 == tools/tutorial/*.cu ]]; then
    echo "skipped, since clang-tidy cannot read <<< >>> with a current toolkit: $1"
    return
  elif [[ $1 == *OnRanks.cpp ]]; then
    read -ra flags <<<"-- -std=c++17 -I$build/include -DOMPI_SKIP_MPICXX $(mpicxx --showme:compile | sed 's/-I/-isystem/g')"
  elif [[ $1 == *.cu ]]; then
    flags=(-- -xc++ -std=c++17 "-I$build/include" -isystem "$toolkit/include" -include tools/CudaAsCpp.h)
  fi
  "clang-tidy-$version" --quiet "$1" "${flags[@]}" 2> >(grep -v 'warnings\? generated' >&2)
}
export -f tidy
export build toolkit version
[[ $# -gt 0 ]] || set -- '*.cpp' '*.cu'
git ls-files -z -- "$@" | xargs -0 -n 1 -P "$(nproc)" bash -c 'tidy "$@"' tidy
echo "lint: clean"
