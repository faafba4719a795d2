// Each lane of a vector takes a block of the generator.
#include <algorithm>

#include "paddle/function/random/Philox.h"
#include "paddle/math/base/Parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/function/random/RandomOpCpu.cpp"
#include "paddle/math/base/Simd.h"

#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace paddle::HWY_NAMESPACE {
namespace {

constexpr size_t kBlocks = 128;

HWY_NOINLINE void makeBlocks(const RandomDraw draw, uint64_t first, size_t count,
                             uint32_t (&HWY_RESTRICT words)[4][kBlocks]) {
  for (size_t i = 0; i < count; ++i) {
    const PhiloxWords block = blockOf(draw, first + i, draw.words);
    for (int word = 0; word < 4; ++word) words[word][i] = block.at[word];
  }
}

template <class Draw>
HWY_NOINLINE void makeNumbers(const RandomDraw draw, uint64_t first, size_t count,
                              typename Draw::Number* HWY_RESTRICT numbers) {
  alignas(64) uint32_t words[4][kBlocks];
  makeBlocks(draw, first, count, words);
  for (size_t i = 0; i < count; ++i) {
    Draw::make(draw, {{words[0][i], words[1][i], words[2][i], words[3][i]}},
               numbers + i * (4 / Draw::kWords));
  }
}

template <class Draw, class T>
void fillWith(const RandomDraw& draw, T* out, size_t begin, size_t end) {
  constexpr size_t kEach = 4 / Draw::kWords;
  alignas(64) typename Draw::Number numbers[kBlocks * kEach];
  while (begin < end) {
    const uint64_t position = draw.offset * draw.parts + begin;
    const size_t skipped = position % kEach;
    const size_t count = std::min(end - begin, kBlocks * kEach - skipped);
    // Whole vectors only, so that no number's rounding depends on where the call starts.
    constexpr size_t kWhole = 32;
    const size_t blocks = (skipped + count + kWhole * kEach - 1) / (kWhole * kEach) * kWhole;
    makeNumbers<Draw>(draw, position / kEach, blocks, numbers);
    for (size_t i = 0; i < count; ++i) out[begin + i] = static_cast<T>(numbers[skipped + i]);
    begin += count;
  }
}

void fillRange(const RandomDraw& draw, ValueType type, void* out, size_t begin, size_t end) {
  visitDraw(draw, type, [&](auto method, auto zero) {
    fillWith<decltype(method)>(draw, static_cast<decltype(zero)*>(out), begin, end);
  });
}

}  // namespace
}  // namespace paddle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle {

HWY_EXPORT(fillRange);

void RandomOp::cpu(const RandomProblem& problem, Workspace& workspace) {
  const size_t count = problem.out.size() * problem.draw.parts;
  fillInOrder(problem.out, workspace, [&](void* out) {
    parallelRanges(count, 4 * count, [&](size_t begin, size_t end) {
      HWY_DYNAMIC_DISPATCH(fillRange)(problem.draw, problem.out.valueType(), out, begin, end);
    });
  });
}

}  // namespace paddle
#endif
