#include "paddle/function/circuit/cpu/CpuGeometry.h"

#include <unistd.h>

#include <algorithm>

namespace paddle {
namespace {

// For one state, or with `pairBits` 1 for two that share the caches.
Geometry geometryFor(ValueType type, int qubits, int pairBits) {
  const int blockBits = 7 - pairBits;
  // The CPU works on this many bits outside the tile at once, as the lanes of 64-byte vectors.
  const int vectorBits = type == VALUE_TYPE_COMPLEX64 ? 4 : 3;
  const int lanes = qubits >= vectorBits + 4 ? vectorBits : 0;
  // A tile takes half of the second cache, at 128 bytes for each index.
  const long cacheBytes = std::clamp(sysconf(_SC_LEVEL2_CACHE_SIZE), 512L << 10, 4096L << 10);
  const int tile = std::min(qubits - lanes, 63 - __builtin_clzl(cacheBytes / 2 / 128) - pairBits);
  // Of eight cores or so. Only their ratios and their order of magnitude matter.
  const double scale = type == VALUE_TYPE_COMPLEX64 ? 1 : 2;
  const Costs costs{300 * scale, 40 * scale, 3 * scale};
  return {tile, std::min(tile, blockBits), tile + lanes == qubits ? 0 : lanes - 1, false, costs};
}

}  // namespace

Geometry cpuGeometry(ValueType type, int qubits) { return geometryFor(type, qubits, 0); }

Geometry cpuBackwardGeometry(ValueType type, int qubits) { return geometryFor(type, qubits, 1); }

}  // namespace paddle
