#!/usr/bin/env bash
# Installs whichever are missing of the Debian or Ubuntu packages that the build needs, and of any
# named as arguments. The CUDA toolkit is optional, and is not installed.
set -euo pipefail

packages=(
  g++ cmake ninja-build pkg-config
  libopenblas-openmp-dev liblapacke-dev libgoogle-glog-dev libgflags-dev libhwy-dev libfmt-dev
  libgtest-dev libbenchmark-dev libeigen3-dev nlohmann-json3-dev zlib1g-dev
  "$@"
)

if ! command -v dpkg-query >/dev/null; then
  echo "This is not Debian or Ubuntu; the build needs the likes of: ${packages[*]}" >&2
  exit 0
fi

missing=()
for package in "${packages[@]}"; do
  [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
    missing+=("$package")
done
[[ ${#missing[@]} -gt 0 ]] || exit 0

echo "Installing: ${missing[*]}"
as_root=()
[[ $EUID -eq 0 ]] || as_root=(sudo)
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
  apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
