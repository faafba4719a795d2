#!/usr/bin/env bash
# Fuzzes each reader for SECONDS (default 60) under the address and undefined-behaviour sanitizers.
# It needs a build without CUDA in BUILD_DIR (default: build-cpu), which supplies the other code.
# CLANG_VERSION replaces 22. Corpora and findings stay in its folder fuzz/.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
build=${BUILD_DIR:-$root/build-cpu}
version=${CLANG_VERSION:-22}
"$root/tools/install-packages.sh" "clang-$version" "libclang-rt-$version-dev" "libomp-$version-dev"

mkdir -p "$build/fuzz" && cd "$build/fuzz"
flags=(-std=c++17 -g -O1 -w "-fsanitize=fuzzer,address,undefined" -fno-sanitize-recover=all "-I$build/include")
find "$root"/function/circuit/{qasm,plan,writer,{Angle,Channel,Circuit,DenseMatrix,Formula,GateAlgebra,Program,StandardGates}.cpp} \
  "$root/paddle_like/ranks/Staging.cpp" \
  "$root"/function/contract/{Binding,Notation}.cpp "$root/function/measure/Observables.cpp" \
  "$root"/math/{io/{MatrixMarketRead,Npy,WordReader},TensorShape}.cpp -name '*.cpp' ! -name '*Test.cpp' -print0 |
  xargs -0 -n 1 -P "$(nproc)" "clang++-$version" "${flags[@]}" -c

fuzz() {
  "clang++-$version" "${flags[@]}" "$root/tools/fuzz/$1.cpp" ./*.o "$build/libpaddle_like.a" \
    -lglog -lfmt -lhwy -lopenblas -lz -l:libgomp.so.1 -o "$1" || return 1
  mkdir -p "$1-corpus"
  # A request for more memory than the limit must end in a refusal.
  ASAN_OPTIONS=allocator_may_return_null=1:max_allocation_size_mb=1000 "./$1" -max_total_time="$2" -max_len=1024 \
    -timeout=60 -rss_limit_mb=8000 -artifact_prefix="$1-" "$1-corpus" "$root/tools/fuzz/seeds/$1" >"$1.log" 2>&1 ||
    { tail -n 40 "$1.log" && return 1; }
  echo "$1: $(tail -n 1 "$1.log")"
}
status=0
for pair in "Qasm Npy" "Expression MatrixMarket"; do
  read -r first second <<<"$pair"
  fuzz "$first" "${1:-60}" &
  fuzz "$second" "${1:-60}" || status=1
  wait $! || status=1
done
exit $status
