#include "paddle/function/circuit/gpu/GpuGeometry.h"

#include <algorithm>

#include "paddle/function/circuit/gpu/Records.h"

namespace paddle {
namespace {

Geometry geometryFor(ValueType type, int qubits, int threadBits) {
  return visitTypeAmong<complex64, complex128>(type, [&](auto zero) {
    using Sizes = GpuTileSizes<decltype(zero)>;
    const int tile = std::min(qubits, Sizes::kBlockBits + threadBits);
    const double scale = sizeof(zero) / 8.0;
    const Costs costs{5.3 * scale, 0.48 * scale, 0.03 * scale, 0.7};
    return Geometry{tile, std::min(tile, Sizes::kBlockBits), std::min(tile, Sizes::kLowBits), true,
                    costs};
  });
}

}  // namespace

Geometry gpuGeometry(ValueType type, int qubits) {
  return geometryFor(type, qubits, GpuTileSizes<complex128>::kThreadBits);
}

Geometry gpuBackwardGeometry(ValueType type, int qubits) {
  return geometryFor(type, qubits, kBackwardThreadBits);
}

}  // namespace paddle
