#include "paddle/function/circuit/Plan.h"

#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <numeric>

#include "paddle/function/circuit/CircuitCpu.h"
#include "paddle/function/circuit/CircuitGpu.h"
#include "paddle/function/circuit/OpWriter.h"
#include "paddle/function/circuit/StepQueue.h"
#include "paddle/function/circuit/Tiling.h"
#include "paddle/math/Bits.h"

namespace paddle {
namespace {

constexpr size_t kStageWindow = 512;

// Splits one tile's steps into stages.
class PassWriter {
 public:
  PassWriter(const Tile& tile, const Geometry& geometry, OpWriter& writer)
      : tile_(tile), geometry_(geometry), writer_(writer) {
    const int edge =
        geometry.direct ? std::min(geometry.lowBits, geometry.tileBits - geometry.blockBits) : 0;
    std::vector<int> wires = listBits(tile.wires);
    std::sort(wires.begin(), wires.end(),
              [&](int a, int b) { return tile.before[a] < tile.before[b]; });
    for (const int wire : wires) {
      pass_.tile.push_back(tile.before[wire]);
      pass_.storeTo.push_back(tile.after[wire]);
      if (tile.before[wire] < edge) loadedLow_ |= bit(wire);
      if (tile.after[wire] < edge) storedLow_ |= bit(wire);
    }
  }

  Pass write(bool flush) {
    StepQueue queue(tile_.steps, kStageWindow);
    const size_t beam = searchBeam(static_cast<int>(tile_.before.size()));
    uint64_t block = 0;
    do {
      const uint64_t barred = pass_.stages.empty() ? loadedLow_ : 0;
      const StepQueue::Batch batch = queue.take({geometry_.blockBits, ~barred, 0}, beam);
      block = beginStage(batch.wires, barred);
      for (const Step* step : batch.steps) writer_.write(*step);
    } while (!queue.empty());
    if ((block & storedLow_) != 0 || (pass_.stages.size() == 1 && loadedLow_ != storedLow_)) {
      beginStage(0, storedLow_);
    }
    if (flush) writer_.flush();
    return std::move(pass_);
  }

 private:
  // Fills the block up, if possible with wires that let this be the last stage.
  uint64_t beginStage(uint64_t wires, uint64_t barred) {
    while (countBits(wires) < geometry_.blockBits) {
      const uint64_t spare = tile_.wires & ~wires & ~barred;
      wires |= bit(lowestBit((spare & ~storedLow_) != 0 ? spare & ~storedLow_ : spare));
    }
    // In the order of the wires, which is that of a 4 x 4 matrix's bits.
    Stage& stage = pass_.stages.emplace_back();
    for (const int wire : BitsOf(wires)) stage.block.push_back(tile_.before[wire]);
    writer_.beginStage(stage, tile_.before);
    return wires;
  }

  const Tile& tile_;
  Geometry geometry_;
  OpWriter& writer_;
  Pass pass_;
  uint64_t loadedLow_ = 0;
  uint64_t storedLow_ = 0;
};

}  // namespace

Plan planCircuit(const Circuit& circuit, const Geometry& geometry) {
  FusedCircuit fused = fuse(circuit);
  Plan plan{circuit.qubits(), {}, std::move(fused.numbers), std::move(fused.angles)};
  std::vector<int> unmoved(plan.qubits);
  std::iota(unmoved.begin(), unmoved.end(), 0);
  for (FusedCircuit::Segment& segment : fused.segments) {
    const bool last = segment.wide.targets.empty();
    const std::vector<Tile> tiles =
        tileSteps(segment.steps, last ? fused.finalQubit : unmoved, geometry);
    OpWriter writer(plan.numbers);
    for (const Tile& tile : tiles) {
      plan.passes.push_back(PassWriter(tile, geometry, writer).write(&tile == &tiles.back()));
    }
    if (!last) plan.passes.push_back({{}, {}, {}, std::move(segment.wide)});
  }
  return plan;
}

std::string Plan::toString() const {
  std::string text = fmt::format("{} qubits, {} passes", qubits, passes.size());
  for (const Pass& pass : passes) {
    if (!pass.wide.targets.empty()) {
      text += fmt::format("\n  {} on bits {}",
                          pass.wide.kind == CircuitGate::kEvolution ? "a series" : "one gate",
                          fmt::join(pass.wide.targets, ","));
      continue;
    }
    std::array<size_t, 5> counts{};
    for (const Stage& stage : pass.stages) {
      for (const BlockOp& op : stage.ops) ++counts[op.kind];
    }
    text += fmt::format("\n  bits {}: {} stages, {} phases, {} rotations, {} 2x2, {} 4x4",
                        fmt::join(pass.tile, ","), pass.stages.size(), counts[BlockOp::kPhase],
                        counts[BlockOp::kShear] + counts[BlockOp::kRotation],
                        counts[BlockOp::kSingle], counts[BlockOp::kPair]);
    if (pass.storeTo != pass.tile)
      text += fmt::format("; stored to {}", fmt::join(pass.storeTo, ","));
  }
  return text;
}

Geometry gpuGeometry(ValueType type, int qubits) {
  return visitTypeAmong<complex64, complex128>(type, [&](auto zero) {
    using Sizes = GpuTileSizes<decltype(zero)>;
    const int tile = std::min(qubits, Sizes::kBlockBits + Sizes::kThreadBits);
    return Geometry{tile, std::min(tile, Sizes::kBlockBits), std::min(tile, Sizes::kLowBits), true};
  });
}

Geometry cpuGeometry(ValueType type, int qubits) {
  constexpr int kBlockBits = 7;
  const int lanes = cpuLaneBits(type, qubits);
  // A tile takes half of the second cache, at 128 bytes for each index.
  const long cacheBytes = std::clamp(sysconf(_SC_LEVEL2_CACHE_SIZE), 512L << 10, 4096L << 10);
  const int tile = std::min(qubits - lanes, 63 - __builtin_clzl(cacheBytes / 2 / 128));
  return {tile, std::min(tile, kBlockBits), tile + lanes == qubits ? 0 : lanes - 1, false};
}

}  // namespace paddle
