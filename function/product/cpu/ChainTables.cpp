#include "paddle/function/product/cpu/ChainTables.h"

#include <utility>

#include "paddle/math/base/Bits.h"

namespace paddle::contract {
namespace {

// Rewrites a step as gathers, a product and a scatter. The right factor may stay where it is, if
// all items share it.
void separateCopies(Step step, Chain& chain) {
  const auto isLocal = [&](const Access& access) { return chain.slots[access.buffer].isLocal(); };
  std::vector<Access>& inputs = step.inputs;
  const bool isCopy = inputs.size() <= 1 && step.sumMask() == 0;
  const auto weight = [&](const Access& access) {
    return std::pair(chain.slots[access.buffer].batched, chain.slots[access.buffer].size());
  };
  if (inputs.size() == 2 && weight(inputs[0]) < weight(inputs[1])) std::swap(inputs[0], inputs[1]);
  for (Access& input : inputs) {
    if (isLocal(input) || (&input != inputs.data() && !chain.slots[input.buffer].batched)) continue;
    const int local = chain.addLocalLike(input.buffer);
    chain.steps.push_back(chain.copy(std::exchange(input.buffer, local), local));
  }
  if (isLocal(step.output) || isCopy) return chain.steps.push_back(step);
  Step scatter{step.extents, step.output, {step.output}, step.scale, step.accumulate};
  step.output.buffer = scatter.inputs[0].buffer = chain.addLocalLike(step.output.buffer);
  step.scale = 1;
  chain.steps.insert(chain.steps.end(), {step, scatter});
}

std::vector<LoopOffsets> tableOf(const Loops& loops, Side order) {
  std::vector<LoopOffsets> table(loopCount(loops));
  listOffsets(sortedBy(loops, order), 0, table.size(), table.data());
  return table;
}

ChainTables::Op opOf(const Step& step, const std::vector<Slot>& slots) {
  using Op = ChainTables::Op;
  Op op{Op::kProduct, {step.output.buffer, -1, -1}, {}, {}, {}, step.scale, step.accumulate};
  for (size_t i = 0; i < step.inputs.size(); ++i) op.slots[kLeft + i] = step.inputs[i].buffer;
  if (!slots[op.slots[kOut]].isLocal()) op.kind = Op::kScatter;
  if (!step.inputs.empty() && !slots[op.slots[kLeft]].isLocal()) op.kind = Op::kGather;

  Loops rows;
  Loops cols;
  Loops sums;
  for (const int index : BitsOf(step.inputMask() | step.output.mask())) {
    Loop loop{step.extents[index], {step.output.strideOf(index, slots[op.slots[kOut]].strides)}};
    for (size_t i = 0; i < step.inputs.size(); ++i)
      loop.strides[kLeft + i] = step.inputs[i].strideOf(index, slots[op.slots[kLeft + i]].strides);
    const bool isCol = op.kind == Op::kProduct && loop.strides[kLeft] == 0;
    (hasBit(step.sumMask(), index) ? sums : isCol ? cols : rows).push_back(loop);
  }
  op.rows = tableOf(rows, op.kind == Op::kGather ? kLeft : kOut);
  op.cols = tableOf(cols, kOut);
  op.sums = tableOf(sums, kLeft);
  return op;
}

}  // namespace

ChainTables::ChainTables(Chain original) : chain(std::move(original)) {
  for (Step& step : std::exchange(chain.steps, {})) separateCopies(std::move(step), chain);
  for (const Step& step : chain.steps) {
    const Op& op = ops.emplace_back(opOf(step, chain.slots));
    work += op.rows.size() * op.cols.size() * op.sums.size();
  }
  blocks = chain.localBlocks();
  vectors = placeBlocks(blocks, 1);
}

}  // namespace paddle::contract
