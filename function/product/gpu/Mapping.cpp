#include "paddle/function/product/gpu/Mapping.h"

#include <cmath>

#include "paddle/math/base/Bits.h"

namespace paddle::contract {
namespace {

constexpr size_t kWarp = 32;
constexpr size_t kSampledTasks = 3 * kWarp;

// With far-off constants for the strides that grow with the batch.
int64_t steadyStride(const Access& access, const Slot& slot, int index) {
  if (index == kItemIndex) return slot.itemStride;
  int64_t stride = 0;
  for (size_t dim = 0; dim < slot.dims.size(); ++dim) {
    if (access.indices[dim] != index) continue;
    const auto distance = static_cast<int64_t>(slot.dims.size() - dim);
    stride +=
        growsWithBatch(slot, dim) ? (int64_t{1} << 40) + distance * 0x10000001 : slot.strides[dim];
  }
  return stride;
}

class MappingSearch {
 public:
  MappingSearch(const Step& step, const Chain& chain, size_t elementBytes, double residentItems,
                bool mayStage)
      : step_(step),
        chain_(chain),
        bytes_(elementBytes),
        residentItems_(residentItems),
        mayStage_(mayStage),
        operands_(operandsOf(step)) {}

  Mapping run() {
    for (const Access* access : operands_) {
      copyCosts_.push_back(isInMemory(*access) ? copyCost(*access) : 0);
      if (isInMemory(*access)) orders_.push_back(digitsAlong(*access, step_.output.mask()));
    }
    if (orders_.empty()) orders_.push_back(digitsAlong(step_.output, step_.output.mask()));
    trial_.tile.assign(step_.extents.size(), 1);
    // A task's sums may take 48 registers.
    tryTiles(step_.output.mask(), std::min<size_t>(32, 192 / bytes_));
    return best_;
  }

 private:
  const Slot& slotOf(const Access& access) const { return chain_.slots[access.buffer]; }
  bool isInMemory(const Access& access) const {
    return !slotOf(access).isLocal() && slotOf(access).batched;
  }

  std::vector<int> digitsAlong(const Access& access, uint64_t indices) const {
    std::vector<int> digits = listBits(indices);
    const auto reach = [&](int index) {
      return std::abs(steadyStride(access, slotOf(access), index));
    };
    if (slotOf(step_.output).batched && !slotOf(access).isLocal()) digits.push_back(kItemIndex);
    std::stable_sort(digits.begin(), digits.end(),
                     [&](int a, int b) { return reach(a) < reach(b); });
    if (slotOf(step_.output).batched && slotOf(access).isLocal()) digits.push_back(kItemIndex);
    return digits;
  }

  void tryTiles(uint64_t open, size_t room) {
    if (open == 0 || room == 1) {
      for (const std::vector<int>& digits : orders_) {
        trial_.digits = digits;
        judge();
      }
      return;
    }
    const int index = lowestBit(open);
    for (size_t tile = room; tile >= 1; --tile) {
      if (step_.extents[index] % tile != 0) continue;
      trial_.tile[index] = tile;
      tryTiles(open & (open - 1), room / tile);
    }
  }

  double localCost() const { return static_cast<double>(bytes_) / 4; }

  // Of a warp's access to main memory: a load pays by the line, and a store by the sector.
  double memoryCost(const Mapping& mapping, const Access& access) const {
    const bool isStore = &access == &step_.output;
    std::vector<int64_t> units =
        mapping.starts(step_, access, slotOf(access), kSampledTasks, kSampledTasks);
    for (int64_t& unit : units) unit = unit * static_cast<int64_t>(bytes_) >> (isStore ? 5 : 7);
    ptrdiff_t count = 0;
    for (auto warp = units.begin(); warp != units.end(); warp += kWarp) {
      std::sort(warp, warp + kWarp);
      count += std::unique(warp, warp + kWarp) - warp;
    }
    const double each = static_cast<double>(count) * kWarp / kSampledTasks;
    return std::max(each, localCost());
  }

  double copyCost(const Access& access) const {
    const Mapping along{digitsAlong(access, access.mask()),
                        std::vector<size_t>(step_.extents.size(), 1)};
    constexpr double kOverhead = 2;
    return (memoryCost(along, access) + localCost() + kOverhead) * step_.volume(access.mask()) /
           kWarp;
  }

  bool isBroadcast(const Access& access) const {
    const BitsOf indices(access.mask() & step_.output.mask());
    for (const int index : indices) {
      if (trial_.radix(step_, index, 1) > 1) return false;
    }
    return !slotOf(access).batched;
  }

  void judge() {
    const auto tasks = static_cast<double>(trial_.tasks(step_, 1));
    constexpr double kWantedTasks = 1024;
    // Finding a task's digits and addresses.
    double cost = tasks / kWarp * (4 + static_cast<double>(trial_.digits.size()));
    trial_.staged.clear();
    for (size_t i = 0; i < operands_.size(); ++i) {
      const Access& access = *operands_[i];
      const double warpAccesses = tasks / kWarp * trial_.touched(step_, access);
      double own = warpAccesses * localCost() / (isBroadcast(access) ? 2 : 1);
      if (isInMemory(access)) {
        const double direct = warpAccesses * memoryCost(trial_, access);
        const bool stage = mayStage_ && !access.isDiagonal() && own + copyCosts_[i] < direct;
        if (stage) trial_.staged.push_back(i);
        own = stage ? own + copyCosts_[i] : direct;
      }
      cost += own;
    }
    trial_.cost = cost * std::max(1.0, kWantedTasks / (tasks * residentItems_));
    if (best_.cost == 0 || trial_.cost < best_.cost) best_ = trial_;
  }

  const Step& step_;
  const Chain& chain_;
  size_t bytes_;
  double residentItems_;
  bool mayStage_;
  std::vector<const Access*> operands_;
  /// For each operand in main memory, what its copy to or from a local would cost.
  std::vector<double> copyCosts_;
  std::vector<std::vector<int>> orders_;
  Mapping trial_;
  Mapping best_;
};

}  // namespace

size_t Mapping::tasks(const Step& step, size_t items) const {
  size_t count = 1;
  for (const int index : digits) count *= radix(step, index, items);
  return count;
}

double Mapping::touched(const Step& step, const Access& access) const {
  double count = step.volume(access.mask() & step.sumMask());
  for (const int index : BitsOf(access.mask())) count *= static_cast<double>(tile[index]);
  return count;
}

std::vector<int64_t> Mapping::starts(const Step& step, const Access& access, const Slot& slot,
                                     size_t items, size_t count) const {
  std::vector<int64_t> offsets = {0};
  offsets.reserve(count);
  for (const int index : digits) {
    const int64_t stride = steadyStride(access, slot, index);
    const size_t period = offsets.size();
    while (offsets.size() < std::min(count, period * radix(step, index, items)))
      offsets.push_back(offsets[offsets.size() - period] + stride);
  }
  return offsets;
}

bool growsWithBatch(const Slot& slot, size_t dim) {
  return !slot.isLocal() && slot.itemStride != 0 && slot.dims[dim] > 1 &&
         std::abs(slot.strides[dim]) > std::abs(slot.itemStride);
}

Mapping bestMapping(const Step& step, const Chain& chain, size_t elementBytes, double residentItems,
                    bool mayStage) {
  return MappingSearch(step, chain, elementBytes, residentItems, mayStage).run();
}

}  // namespace paddle::contract
