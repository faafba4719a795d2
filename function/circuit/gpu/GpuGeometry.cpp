#include "paddle/function/circuit/gpu/GpuGeometry.h"

#include <algorithm>

#include "paddle/function/circuit/gpu/Records.h"
#include "paddle/function/circuit/gpu/Rounds.h"

namespace paddle {
namespace {

Geometry geometryFor(ValueType type, int qubits, int threadBits) {
  return visitTypeAmong<complex64, complex128>(type, [&](auto zero) {
    using Sizes = GpuTileSizes<decltype(zero)>;
    const int tile = std::min(qubits, Sizes::kBlockBits + threadBits);
    const Costs costs =
        sizeof(zero) == 8 ? Costs{5.3, 0.48, 0.046, 0.7} : Costs{10.6, 0.96, 0.06, 0.7, 13.3};
    return Geometry{tile, std::min(tile, Sizes::kBlockBits), std::min(tile, Sizes::kLowBits), true,
                    costs};
  });
}

}  // namespace

Geometry gpuGeometry(ValueType type, int qubits) {
  Geometry geometry = geometryFor(type, qubits, GpuTileSizes<complex128>::kThreadBits);
  // Rounds are faster still, and the CZ that scaled shears leave waiting would make more of them.
  geometry.scalesShears = type == VALUE_TYPE_COMPLEX64 || qubits < kLeastQubitsForAnyRounds;
  if (qubits > geometry.tileBits)
    geometry.permutationBits = geometry.blockBits + kPermutationThreadBits;
  return geometry;
}

Geometry gpuBackwardGeometry(ValueType type, int qubits) {
  Geometry geometry = geometryFor(type, qubits, kBackwardThreadBits);
  geometry.costs.passInHalfLines = 0;
  return geometry;
}

}  // namespace paddle
