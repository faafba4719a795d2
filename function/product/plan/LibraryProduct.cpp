#include "paddle/function/product/plan/LibraryProduct.h"

namespace paddle::contract {
namespace {

constexpr std::array<Side, 3> kSides = {kOut, kLeft, kRight};

// The groups that are a side's rows and columns.
std::pair<Loops*, Loops*> groupsOf(Nest& nest, Side side) {
  return {side == kRight ? &nest.sums : &nest.rows, side == kLeft ? &nest.sums : &nest.cols};
}

bool isMatrix(Nest& nest, Side side) {
  const auto alone = [&](const Loops* group) {
    Loops loops;
    for (const Loop& loop : *group) appendLoop(loops, {loop.extent, {loop.strides[side]}});
    return loops;
  };
  const Loops rows = alone(groupsOf(nest, side).first);
  const Loops cols = alone(groupsOf(nest, side).second);
  return rows.size() == 1 && cols.size() == 1 &&
         (rows[0].strides[0] == 1 || cols[0].strides[0] == 1);
}

// Each group follows one of its two sides. This takes the choice that copies the least.
Nest withBestOrders(const Nest& nest) {
  Nest best;
  double least = 0;
  for (int choice = 0; choice < 8; ++choice) {
    Nest trial = nest;
    trial.rows = sortedBy(nest.rows, (choice & 1) != 0 ? kLeft : kOut);
    trial.cols = sortedBy(nest.cols, (choice & 2) != 0 ? kRight : kOut);
    trial.sums = sortedBy(nest.sums, (choice & 4) != 0 ? kRight : kLeft);
    double copied = 0;
    for (const Side side : kSides) copied += isMatrix(trial, side) ? 0 : trial.size(side);
    if (choice > 0 && copied >= least) continue;
    best = trial;
    least = copied;
  }
  return best;
}

// Points a side at a compact intermediate, and returns the copy to or from that.
Nest redirect(Nest& nest, Side side, std::vector<Buffer>& buffers) {
  auto [outer, inner] = groupsOf(nest, side);
  // The BLAS takes either direction, and a copy that keeps it is the quicker one.
  if (nest.runsAlong(side, *outer)) std::swap(outer, inner);
  Nest copy;
  const Side original = side == kOut ? kOut : kLeft;
  const Side compact = side == kOut ? kLeft : kOut;
  for (const Loops* group : {&nest.batch, outer, inner}) {
    for (const Loop& loop : *group) {
      copy.rows.push_back({loop.extent});
      copy.rows.back().strides[original] = loop.strides[side];
    }
  }
  makeCompact({&copy.rows}, compact);
  makeCompact({&nest.batch, outer, inner}, side);
  copy.buffers[original] = nest.buffers[side];
  copy.buffers[compact] = nest.buffers[side] = static_cast<int>(buffers.size());
  if (side == kOut) std::swap(copy.accumulate, nest.accumulate);
  buffers.push_back(intermediate({copy.outputs()}));
  return copy;
}

}  // namespace

std::vector<Nest> asLibraryProduct(const Nest& nest, bool mayCopy, std::vector<Buffer>& buffers) {
  Nest product = withBestOrders(nest);
  product.kind = Nest::kLibrary;
  product.batch = sortedBy(product.batch, kOut);
  std::vector<Nest> before;
  std::vector<Nest> after;
  for (const Side side : kSides) {
    if (isMatrix(product, side)) continue;
    if (!mayCopy) return {};
    (side == kOut ? after : before).push_back(redirect(product, side, buffers));
  }
  for (Loops* group : {&product.batch, &product.rows, &product.cols, &product.sums})
    *group = joined(*group);
  before.push_back(product);
  before.insert(before.end(), after.begin(), after.end());
  return before;
}

MulProblem mulProblemOf(const Nest& nest, ValueType type, const std::vector<void*>& data) {
  const auto operand = [&](Side side, const Loops& rows, const Loops& cols) {
    return MulOperand{data[nest.buffers[side]], rows[0].extent,        cols[0].extent,
                      rows[0].strides[side],    cols[0].strides[side], nest.conj[side]};
  };
  MulProblem problem{type,
                     {operand(kLeft, nest.rows, nest.sums), operand(kRight, nest.sums, nest.cols),
                      operand(kOut, nest.rows, nest.cols)},
                     {},
                     nest.scale,
                     nest.accumulate ? 1 : 0};
  for (const Loop& loop : nest.batch)
    problem.batch.push_back(
        {loop.extent, {loop.strides[kLeft], loop.strides[kRight], loop.strides[kOut]}});
  return problem;
}

}  // namespace paddle::contract
