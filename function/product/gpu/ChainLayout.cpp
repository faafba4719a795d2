#include "paddle/function/product/gpu/ChainLayout.h"

#include <utility>

#include "paddle/function/product/gpu/Banks.h"

namespace paddle::contract {
namespace {

// Small operands that all items share are copied to shared memory first.
void stageSharedOperands(Chain& chain, size_t elementBytes) {
  size_t room = 4096 / elementBytes;
  for (int slot = static_cast<int>(chain.slots.size()); slot-- > 0;) {
    if (chain.slots[slot].batched || chain.slots[slot].size() > room) continue;
    room -= chain.slots[slot].size();
    const int local = chain.addLocalLike(slot);
    for (Step& step : chain.steps) {
      for (Access& input : step.inputs) input.buffer = input.buffer == slot ? local : input.buffer;
    }
    chain.steps.insert(chain.steps.begin(), chain.copy(slot, local));
  }
}

// Sends the operands that a step's threads would touch in a poor order through locals.
void stageScatteredOperands(Chain& chain, size_t elementBytes, double residentItems) {
  for (Step& step : std::exchange(chain.steps, {})) {
    std::optional<Step> store;
    const bool isCopy = step.inputs.size() <= 1 && step.sumMask() == 0;
    for (const size_t operand :
         bestMapping(step, chain, elementBytes, residentItems, !isCopy).staged) {
      Access& access = operand == 0 ? step.output : step.inputs[operand - 1];
      const int slot = std::exchange(access.buffer, chain.addLocalLike(access.buffer));
      if (operand > 0) {
        chain.steps.push_back(chain.copy(slot, access.buffer));
      } else {
        store = chain.copy(access.buffer, slot);
        std::swap(store->accumulate, step.accumulate);
      }
    }
    chain.steps.push_back(step);
    if (store) chain.steps.push_back(*store);
  }
}

size_t itemBytesOf(const Chain& chain, size_t elementBytes) {
  std::vector<ArenaBlock> blocks = chain.localBlocks();
  for (size_t slot = 0; slot < blocks.size(); ++slot)
    blocks[slot].size *= chain.slots[slot].batched ? 1 : 0;
  return std::max<size_t>(placeBlocks(blocks, 1) * elementBytes, 1);
}

// The block size that leaves the fewest threads idle in the steps' last rounds.
size_t threadsFor(const ChainLayout& layout) {
  size_t best = 0;
  double least = 0;
  for (size_t threads = 256; threads >= 96; threads -= 32) {
    double time = 0;
    for (size_t i = 0; i < layout.mappings.size(); ++i) {
      const Step& step = layout.chain.steps[i];
      if (!layout.chain.slots[step.output.buffer].batched) continue;
      const size_t tasks = layout.mappings[i].tasks(step, layout.items);
      time += layout.mappings[i].cost * static_cast<double>(partsOf(tasks, threads) * threads) /
              static_cast<double>(tasks);
    }
    if (best != 0 && time > 0.95 * least) continue;
    best = threads;
    least = time;
  }
  return best;
}

}  // namespace

ChainLayout::ChainLayout(Chain original, const GpuTraits& traits, bool roomy)
    : chain(std::move(original)) {
  // Several small blocks on a multiprocessor load while the others compute.
  constexpr size_t kBlockBytes = size_t{24} << 10;
  constexpr size_t kBlockTasks = 512;
  const size_t bytes = traits.elementBytes();
  const auto residentItems = [&] {
    return static_cast<double>(traits.sharedBytes) / static_cast<double>(itemBytesOf(chain, bytes));
  };
  if (roomy) {
    stageSharedOperands(chain, bytes);
    stageScatteredOperands(chain, bytes, residentItems());
  }
  size_t tasks = SIZE_MAX;
  for (const Step& step : chain.steps) {
    mappings.push_back(bestMapping(step, chain, bytes, residentItems(), false));
    if (chain.slots[step.output.buffer].batched)
      tasks = std::min(tasks, mappings.back().tasks(step, 1));
  }
  items =
      std::max<size_t>(1, std::min(kBlockBytes / itemBytesOf(chain, bytes), kBlockTasks / tasks));
  if (items > 16) items -= items % 8;
  threads = threadsFor(*this);

  blocks = chain.localBlocks();
  for (int local = 0; local < static_cast<int>(blocks.size()); ++local) {
    Slot& slot = chain.slots[local];
    if (!slot.isLocal() || !slot.batched) continue;
    slot.itemStride = static_cast<int64_t>(slot.size());
    blocks[local].size =
        roomy ? layOutLocal(chain, local, mappings, items, bytes) : slot.size() * items;
  }
  sharedBytes = placeBlocks(blocks, 16 / bytes) * bytes;
}

}  // namespace paddle::contract
