#include "paddle/function/product/plan/ProductPlans.h"

#include "paddle/function/product/blas/MulLayout.h"

namespace paddle {
namespace {

// All are forgotten when there are this many.
constexpr size_t kMaxPlans = 256;

// The indices are the batch's loops, and then M, N and K.
contract::Program programOf(const MulProblem& problem) {
  contract::Program program{problem.type};
  contract::Step& step = program.steps.emplace_back();
  for (const Loop& loop : problem.batch) step.extents.push_back(loop.extent);
  const auto m = static_cast<int>(step.extents.size());
  step.extents.insert(step.extents.end(), {problem.m(), problem.n(), problem.k()});
  step.scale = problem.scaleAB.real();
  step.accumulate = problem.scaleT != 0.0;
  for (const MulSlot slot : {kSlotA, kSlotB, kSlotC}) {
    const MulOperand& operand = problem.operands[slot];
    const auto number = static_cast<int>(slot);
    contract::Buffer buffer{{}, {}, number, slot == kSlotC};
    contract::Access access{number, {}, operand.conj};
    const auto addDimension = [&](int index, int64_t stride) {
      buffer.dims.push_back(step.extents[index]);
      buffer.strides.push_back(stride);
      access.indices.push_back(step.extents[index] > 1 ? index : -1);
    };
    for (int index = 0; index < m; ++index) {
      if (const int64_t stride = problem.batch[index].strides[slot]) addDimension(index, stride);
    }
    addDimension(slot == kSlotB ? m + 2 : m, operand.rowStride);
    addDimension(slot == kSlotA ? m + 2 : m + 1, operand.colStride);
    program.buffers.push_back(std::move(buffer));
    (slot == kSlotC ? step.output : step.inputs.emplace_back()) = std::move(access);
  }
  return program;
}

// All that a plan depends on. C overlaps neither factor.
std::vector<int64_t> signatureOf(const MulProblem& problem, DeviceType device) {
  std::vector<int64_t> signature;
  signature.reserve(32);
  const auto add = [&](auto... values) {
    (signature.push_back(static_cast<int64_t>(values)), ...);
  };
  add(problem.type, Place::current(device).id, problem.scaleAB.real(), problem.scaleT.real(),
      problem.a().data == problem.b().data);
  for (const MulOperand& operand : problem.operands) {
    add(operand.rows, operand.cols, operand.rowStride, operand.colStride, operand.conj,
        isAligned(operand.data, sizeOfValuType(problem.type)));
  }
  for (const Loop& loop : problem.batch)
    add(loop.extent, loop.strides[kSlotA], loop.strides[kSlotB], loop.strides[kSlotC]);
  return signature;
}

}  // namespace

void ProductPlans::multiply(const MulProblem& problem, contract::Prepare prepare, Combine combine,
                            Workspace& workspace) {
  if (!takesScales(problem)) {
    MulProblem bare = problem;
    bare.scaleAB = 1;
    bare.scaleT = 0;
    Loops loops;
    for (const Loop& loop : redirect(bare, kSlotC, problem.type, workspace))
      appendLoop(loops, {loop.extent, {loop.strides[1], loop.strides[0]}});
    multiply(bare, prepare, combine, workspace);
    return combine({problem.type, problem.c().data, problem.type, bare.c().data, std::move(loops),
                    1, 0, problem.scaleAB, problem.scaleT});
  }
  const std::vector<void*> addresses = {problem.a().data, problem.b().data, problem.c().data};
  std::vector<int64_t> signature = signatureOf(problem, workspace.device());
  auto found = runners_.find(signature);
  if (found == runners_.end()) {
    if (runners_.size() == kMaxPlans) runners_.clear();
    found = runners_.emplace(std::move(signature), prepare(programOf(problem), addresses)).first;
  }
  found->second(addresses, workspace);
}

}  // namespace paddle
