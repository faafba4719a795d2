#include "paddle/function/product/plan/Chain.h"

#include "paddle/math/base/Bits.h"

namespace paddle::contract {
namespace {

// More steps would take too long to compile.
constexpr size_t kMaxSteps = 32;
// One thread takes a whole sum.
constexpr double kMaxSum = 256;
constexpr double kMaxItemWork = 0x1p17;
// From this side on, a product's arithmetic outweighs the traffic that fusing would save.
constexpr double kMatrixSide = 24;

// The dimension that has the index, or -1.
int dimOf(const Access& access, int index) {
  const auto found = std::find(access.indices.begin(), access.indices.end(), index);
  return found == access.indices.end() ? -1 : static_cast<int>(found - access.indices.begin());
}

class ChainFinder {
 public:
  ChainFinder(const Program& program, const Aliasing& aliasing, size_t first, size_t fastBytes)
      : program_(program),
        aliasing_(aliasing),
        first_(first),
        fastElements_(fastBytes / sizeOfValuType(program.type)) {}

  std::optional<std::pair<Chain, size_t>> run() {
    const Step& start = program_.steps[first_];
    std::vector<int> best;
    for (const int index : BitsOf(start.output.mask())) {
      batch_.clear();
      if (!extendWith(index)) continue;
      while (extend()) {
      }
      if (best.empty() || std::pair(batch_.size(), start.extents[index]) >
                              std::pair(best.size(), start.extents[best[0]])) {
        best = batch_;
      }
    }
    for (batch_ = best; !batch_.empty(); batch_.pop_back()) {
      Chain chain = build();
      if (3 * chain.localElements() <= fastElements_) return {{std::move(chain), batch_.size()}};
    }
    return std::nullopt;
  }

 private:
  const Step& stepAt(size_t position) const { return program_.steps[first_ + position]; }

  bool extend() {
    if (batch_.size() == kMaxSteps || first_ + batch_.size() == program_.steps.size()) return false;
    const Step& step = stepAt(batch_.size());
    for (const int index : BitsOf(step.output.mask())) {
      if (step.extents[index] == stepAt(0).extents[batch_[0]] && extendWith(index)) return true;
    }
    return false;
  }

  bool extendWith(int index) {
    const Step& step = stepAt(batch_.size());
    if (!isSmall(step, index)) return false;
    for (size_t position = 0; position < batch_.size(); ++position) {
      const Step& earlier = stepAt(position);
      if (!keepsItemsApart(earlier.output, batch_[position], step, index) ||
          !keepsItemsApart(step.output, index, earlier, batch_[position])) {
        return false;
      }
    }
    batch_.push_back(index);
    return true;
  }

  bool isSmall(const Step& step, int index) const {
    const auto fits = [&](const Access& access) {
      const auto uses = std::count(access.indices.begin(), access.indices.end(), index);
      const size_t size = program_.buffers[access.buffer].size();
      return uses <= 1 && (uses == 1 ? 10 * (size / step.extents[index]) : size) <= fastElements_;
    };
    return step.leastSide() < kMatrixSide && step.volume(step.sumMask()) <= kMaxSum &&
           step.volume((step.inputMask() | step.output.mask()) & ~bit(index)) <= kMaxItemWork &&
           fits(step.output) && std::all_of(step.inputs.begin(), step.inputs.end(), fits);
  }

  // Whether no item of `other` touches what another item writes.
  bool keepsItemsApart(const Access& written, int index, const Step& other, int otherIndex) const {
    const auto apart = [&](const Access& access) {
      const int dim = dimOf(access, otherIndex);
      return !aliasing_.overlap(written.buffer, access.buffer) ||
             (dim >= 0 &&
              aliasing_.overlapBySlices(written.buffer, dimOf(written, index), access.buffer, dim));
    };
    return apart(other.output) && std::all_of(other.inputs.begin(), other.inputs.end(), apart);
  }

  // What becomes of the value that a step assigns.
  struct Fate {
    /// The chain's steps before this position may read it from a local.
    size_t localUntil = 0;
    bool neededInMemory = false;
  };

  Fate fateOf(size_t position) const {
    const int buffer = stepAt(position).output.buffer;
    Fate fate;
    bool intact = true;
    for (size_t later = position + 1; first_ + later < program_.steps.size(); ++later) {
      const Step& step = stepAt(later);
      for (const Access& input : step.inputs) {
        if (input.buffer == buffer && intact && later < batch_.size()) {
          fate.localUntil = later + 1;
        } else if (aliasing_.overlap(input.buffer, buffer)) {
          fate.neededInMemory = true;
        }
      }
      if (!aliasing_.overlap(step.output.buffer, buffer)) continue;
      if (step.output.buffer == buffer && assignsAll(step)) return fate;
      intact = false;
      fate.neededInMemory = true;
    }
    fate.neededInMemory = fate.neededInMemory || program_.buffers[buffer].kept;
    return fate;
  }

  static bool assignsAll(const Step& step) { return !step.accumulate && !step.output.isDiagonal(); }

  Access slotOf(Access access, int index, Chain& chain) {
    const int dim = dimOf(access, index);
    const auto [entry, isNew] =
        slots_.emplace(std::pair(access.buffer, dim), static_cast<int>(chain.slots.size()));
    if (isNew) {
      const Buffer& buffer = program_.buffers[access.buffer];
      Slot slot{access.buffer, buffer.dims, buffer.strides, dim >= 0};
      if (dim >= 0) {
        slot.dims[dim] = 1;
        slot.itemStride = buffer.strides[dim];
      }
      for (size_t position = 0; position < batch_.size(); ++position)
        slot.changes =
            slot.changes || aliasing_.overlap(stepAt(position).output.buffer, access.buffer);
      chain.slots.push_back(slot);
    }
    if (dim >= 0) access.indices[dim] = -1;
    access.buffer = entry->second;
    return access;
  }

  Chain build() {
    Chain chain{stepAt(0).extents[batch_[0]]};
    slots_.clear();
    // For a slot: the local that has its value, and until which position.
    std::map<int, std::pair<int, size_t>> forwarded;
    for (size_t position = 0; position < batch_.size(); ++position) {
      Step step = stepAt(position);
      for (Access& input : step.inputs) {
        input = slotOf(input, batch_[position], chain);
        const auto [local, until] = forwarded[input.buffer];
        if (position < until) input.buffer = local;
      }
      step.output = slotOf(step.output, batch_[position], chain);
      const int slot = step.output.buffer;
      const Fate fate = assignsAll(step) ? fateOf(position) : Fate();
      if (fate.localUntil > 0) step.output.buffer = chain.addLocalLike(slot);
      forwarded[slot] = {step.output.buffer, fate.localUntil};
      chain.steps.push_back(step);
      if (fate.localUntil > 0 && fate.neededInMemory)
        chain.steps.push_back(chain.copy(step.output.buffer, slot));
    }
    return chain;
  }

  const Program& program_;
  const Aliasing& aliasing_;
  size_t first_;
  size_t fastElements_;
  /// The batch's index in each step so far.
  std::vector<int> batch_;
  /// By buffer and the batch's dimension.
  std::map<std::pair<int, int>, int> slots_;
};

}  // namespace

int Chain::addLocalLike(int slot) {
  const Buffer compact = intermediate(slots[slot].dims);
  slots.push_back({-1, compact.dims, compact.strides, slots[slot].batched});
  return static_cast<int>(slots.size()) - 1;
}

Step Chain::copy(int from, int to) const {
  Step step = stepOverAll(to, slots[from].dims);
  step.inputs = {{from, step.output.indices}};
  return step;
}

std::vector<ArenaBlock> Chain::localBlocks() const {
  std::vector<ArenaBlock> blocks;
  blocks.reserve(slots.size());
  for (const Slot& slot : slots) blocks.push_back({slot.isLocal() ? slot.size() : 0});
  for (size_t time = 0; time < steps.size(); ++time) {
    blocks[steps[time].output.buffer].useAt(time);
    for (const Access& input : steps[time].inputs) blocks[input.buffer].useAt(time);
  }
  return blocks;
}

size_t Chain::localElements() const {
  std::vector<ArenaBlock> blocks = localBlocks();
  return placeBlocks(blocks, 1);
}

std::optional<std::pair<Chain, size_t>> findChain(const Program& program, const Aliasing& aliasing,
                                                  size_t first, size_t fastBytes) {
  return ChainFinder(program, aliasing, first, fastBytes).run();
}

}  // namespace paddle::contract
