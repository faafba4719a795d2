#include "paddle/function/circuit/plan/Tiling.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "paddle/function/circuit/plan/StepQueue.h"
#include "paddle/math/base/Bits.h"

namespace paddle {
namespace {

class Tiler {
 public:
  Tiler(std::vector<int> start, const std::vector<int>& home, const Geometry& geometry, size_t beam)
      : home_(home), geometry_(geometry), beam_(beam), position_(std::move(start)) {}

  // With `moveLow`, a pass leaves in the low bits those wires that the next one wants. That frees
  // the whole tile, but the order must be restored in the end.
  std::vector<Tile> run(const std::vector<const Step*>& steps, size_t early, bool moveLow) {
    const auto split = steps.begin() + static_cast<ptrdiff_t>(early);
    StepQueue first({steps.begin(), split}, kTileWindow);
    StepQueue rest({split, steps.end()}, kTileWindow);
    std::vector<Tile> tiles;
    while (!first.empty() || !rest.empty() || position_ != home_) {
      StepQueue& queue = first.empty() ? rest : first;
      const uint64_t familiar = moveLow && !tiles.empty() ? tiles.back().wires : lowWires();
      StepQueue::Batch batch =
          queue.take({geometry_.tileBits, familiar, geometry_.tileBits - geometry_.lowBits}, beam_);
      while (countBits(batch.wires | lowWires()) > geometry_.tileBits) {
        std::swap(position_[lowestBit(batch.wires & familiar & ~lowWires())],
                  position_[lowestBit(lowWires() & ~batch.wires)]);
        tiles.back().after = position_;
      }
      const uint64_t wires = filled(batch.wires | lowWires());
      std::vector<int> before = position_;
      sendHome(wires);
      tiles.push_back({wires, std::move(batch.steps), std::move(before), position_});
    }
    return tiles;
  }

 private:
  int qubits() const { return static_cast<int>(home_.size()); }

  template <class Predicate>
  uint64_t wiresWhere(const Predicate& holds) const {
    uint64_t wires = 0;
    for (int wire = 0; wire < qubits(); ++wire) wires |= holds(wire) ? bit(wire) : 0;
    return wires;
  }

  uint64_t wiresAt(uint64_t positions) const {
    return wiresWhere([&](int wire) { return hasBit(positions, position_[wire]); });
  }

  uint64_t lowWires() const { return wiresAt(lowBits(geometry_.lowBits)); }

  // Spare room goes to the wires that stand where others belong, and then to the lowest positions.
  uint64_t filled(uint64_t wires) const {
    const uint64_t astray = wiresWhere([&](int wire) { return position_[wire] != home_[wire]; });
    for (int room = geometry_.tileBits - countBits(wires); room > 0; --room) {
      uint64_t wanted = wiresAt(scatterBits(wires, home_)) & ~wires;
      if (wanted == 0 && room > 1) wanted = astray & ~wires;
      if (wanted == 0) wanted = wiresAt(bit(lowestBit(~scatterBits(wires, position_))));
      wires |= bit(lowestBit(wanted));
    }
    return wires;
  }

  void sendHome(uint64_t wires) {
    const uint64_t positions = scatterBits(wires, position_);
    for (const int wire : BitsOf(wires)) {
      if (!hasBit(positions, home_[wire])) continue;
      std::swap(position_[wire], *std::find(position_.begin(), position_.end(), home_[wire]));
    }
  }

  const std::vector<int>& home_;
  Geometry geometry_;
  size_t beam_;
  std::vector<int> position_;
};

}  // namespace

std::vector<Tile> tileSteps(const std::vector<Step>& steps, const std::vector<int>& home,
                            const Geometry& geometry, const Effort& effort, size_t early) {
  std::vector<int> unmoved(home.size());
  std::iota(unmoved.begin(), unmoved.end(), 0);
  return tileStepsFrom(unmoved, pointersTo(steps), home, geometry, effort, early);
}

std::vector<Tile> tileStepsFrom(const std::vector<int>& start,
                                const std::vector<const Step*>& steps, const std::vector<int>& home,
                                const Geometry& geometry, const Effort& effort, size_t early) {
  std::vector<Tile> tiles = Tiler(start, home, geometry, effort.tileBeam).run(steps, early, false);
  if (tiles.size() > 3 && geometry.lowBits > 0 &&
      geometry.tileBits < static_cast<int>(home.size())) {
    std::vector<Tile> moving =
        Tiler(start, home, geometry, effort.tileBeam).run(steps, early, true);
    if (moving.size() < tiles.size()) return moving;
  }
  return tiles;
}

}  // namespace paddle
