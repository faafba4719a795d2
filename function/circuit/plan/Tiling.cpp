#include "paddle/function/circuit/plan/Tiling.h"

#include <algorithm>
#include <numeric>

#include "paddle/function/circuit/plan/StepQueue.h"
#include "paddle/math/base/Bits.h"

namespace paddle {
namespace {

constexpr size_t kWindow = 4096;

class Tiler {
 public:
  Tiler(const std::vector<int>& home, const Geometry& geometry, size_t beam)
      : home_(home), geometry_(geometry), beam_(beam), position_(home.size()) {
    std::iota(position_.begin(), position_.end(), 0);
  }

  // With `moveLow`, a pass leaves in the low bits those wires that the next one wants. That frees
  // the whole tile, but the order must be restored in the end.
  std::vector<Tile> run(const std::vector<Step>& steps, size_t early, bool moveLow) {
    std::vector<const Step*> pointers(steps.size());
    std::iota(pointers.begin(), pointers.end(), steps.data());
    const auto split = pointers.begin() + static_cast<ptrdiff_t>(early);
    StepQueue first({pointers.begin(), split}, kWindow);
    StepQueue rest({split, pointers.end()}, kWindow);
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
      Tile tile{filled(batch.wires | lowWires()), std::move(batch.steps), position_};
      sendHome(tile.wires);
      tile.after = position_;
      tiles.push_back(std::move(tile));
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
  std::vector<Tile> tiles = Tiler(home, geometry, effort.tileBeam).run(steps, early, false);
  if (tiles.size() > 3 && geometry.lowBits > 0 &&
      geometry.tileBits < static_cast<int>(home.size())) {
    std::vector<Tile> moving = Tiler(home, geometry, effort.tileBeam).run(steps, early, true);
    if (moving.size() < tiles.size()) return moving;
  }
  return tiles;
}

}  // namespace paddle
