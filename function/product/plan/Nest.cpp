#include "paddle/function/product/plan/Nest.h"

#include <algorithm>
#include <utility>

#include "paddle/math/base/Bits.h"

namespace paddle::contract {
namespace {

// A stride of 0 counts as the largest, because it says nothing about the layout.
uint64_t reach(const Loop& loop, Side side) {
  return loop.strides[side] == 0 ? UINT64_MAX : std::abs(loop.strides[side]);
}

uint64_t leastReach(const Loops& loops, Side side) {
  uint64_t least = UINT64_MAX;
  for (const Loop& loop : loops) least = std::min(least, reach(loop, side));
  return least;
}

// Cuts about `wanted` turns off the inside of a loop. Both parts remain even with an extent of 1,
// so that a kernel's source does not depend on how an extent factors.
Loop cutInner(Loop& loop, size_t wanted) {
  size_t extent = loop.extent % wanted == 0 ? wanted : 2 * wanted;
  while (loop.extent % extent != 0) --extent;
  const Loop inner{extent, loop.strides};
  loop.extent /= extent;
  for (int64_t& stride : loop.strides) stride *= static_cast<int64_t>(extent);
  return inner;
}

// Follows the largest side that runs along the group. If another large one does too, by another
// loop, the innermost turns cover a patch of both, `line` elements each way.
Loops ordered(const Nest& nest, const Loops& group, size_t line) {
  std::vector<Side> sides = {kOut, kLeft, kRight};
  const double largest = std::max({nest.size(kOut), nest.size(kLeft), nest.size(kRight)});
  const auto matters = [&](Side side) {
    return nest.runsAlong(side, group) && 8 * nest.size(side) >= largest;
  };
  const auto rank = [&](Side side) {
    return std::tuple(matters(side), leastReach(group, side) < UINT64_MAX, nest.size(side));
  };
  std::stable_sort(sides.begin(), sides.end(), [&](Side a, Side b) { return rank(a) > rank(b); });
  const bool two = matters(sides[1]);
  if (two && sides[1] == kOut) std::swap(sides[0], sides[1]);
  Loops loops = joined(sortedBy(group, sides[0]));
  const auto other = std::min_element(
      loops.begin(), loops.end(),
      [&](const Loop& a, const Loop& b) { return reach(a, sides[1]) < reach(b, sides[1]); });
  if (!two || other == loops.end() - 1) return loops;
  std::rotate(other, other + 1, loops.end() - 1);
  const Loop patch[] = {cutInner(loops.end()[-2], line), cutInner(loops.back(), line)};
  loops.insert(loops.end(), std::begin(patch), std::end(patch));
  return loops;
}

}  // namespace

double Nest::size(Side side) const {
  double elements = buffers[side] >= 0 ? 1 : 0;
  for (const Loops* group : {&batch, &rows, &cols, &sums}) {
    for (const Loop& loop : *group)
      elements *= loop.strides[side] != 0 ? static_cast<double>(loop.extent) : 1;
  }
  return elements;
}

bool Nest::runsAlong(Side side, const Loops& group) const {
  uint64_t least = UINT64_MAX - 1;
  for (const Loops* any : {&batch, &rows, &cols, &sums})
    least = std::min(least, leastReach(*any, side));
  return leastReach(group, side) == least;
}

bool Nest::sumsRunFastest() const {
  return runsAlong(size(kLeft) >= size(kRight) ? kLeft : kRight, sums);
}

Nest nestOf(const Step& step, const std::vector<Buffer>& buffers) {
  std::vector<Access> sides = {step.output};
  sides.insert(sides.end(), step.inputs.begin(), step.inputs.end());
  const auto maskOf = [&](Side side) { return side < sides.size() ? sides[side].mask() : 0; };
  if (step.volume(maskOf(kLeft)) < step.volume(maskOf(kRight)))
    std::swap(sides[kLeft], sides[kRight]);

  Nest nest{Nest::kTiled};
  nest.scale = step.scale;
  nest.accumulate = step.accumulate;
  for (size_t side = 0; side < sides.size(); ++side) {
    nest.buffers[side] = sides[side].buffer;
    nest.conj[side] = sides[side].conj;
  }
  for (const int index : BitsOf(step.inputMask() | maskOf(kOut))) {
    Loop loop{step.extents[index]};
    for (size_t side = 0; side < sides.size(); ++side)
      loop.strides[side] = sides[side].strideOf(index, buffers[sides[side].buffer].strides);
    const bool left = hasBit(maskOf(kLeft), index);
    Loops& group = !hasBit(maskOf(kOut), index)            ? nest.sums
                   : left == hasBit(maskOf(kRight), index) ? nest.batch
                   : left                                  ? nest.rows
                                                           : nest.cols;
    group.push_back(loop);
  }
  return nest;
}

Nest plain(Nest nest) {
  nest.kind = Nest::kPlain;
  for (Loops* group : {&nest.batch, &nest.cols}) {
    for (const Loop& loop : std::exchange(*group, {})) nest.rows.push_back(loop);
  }
  return nest;
}

void arrange(Nest& nest, ValueType type) {
  const Nest before = nest;
  for (Loops* group : {&nest.batch, &nest.rows, &nest.cols, &nest.sums})
    *group = ordered(before, *group, 64 / sizeOfValuType(type));
}

Loops sortedBy(Loops loops, Side side) {
  std::stable_sort(loops.begin(), loops.end(),
                   [&](const Loop& a, const Loop& b) { return reach(a, side) > reach(b, side); });
  return loops;
}

Loops joined(const Loops& loops) {
  Loops result;
  for (const Loop& loop : loops) appendLoop(result, loop);
  return result;
}

void makeCompact(const std::vector<Loops*>& groups, Side side) {
  size_t stride = 1;
  for (auto group = groups.rbegin(); group != groups.rend(); ++group) {
    for (auto loop = (*group)->rbegin(); loop != (*group)->rend(); ++loop)
      loop->strides[side] = static_cast<int64_t>(std::exchange(stride, stride * loop->extent));
  }
}

}  // namespace paddle::contract
