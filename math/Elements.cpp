#include "paddle/math/Elements.h"

#include <atomic>
#include <cmath>

#include "paddle/math/Runtime.h"
#include "paddle/math/base/Parallel.h"

namespace paddle {
namespace {

// The same walk over a complex type's parts. Those of any other type are its elements.
Loops overParts(ValueType type, const Loops& loops) {
  if (!isComplexType(type)) return loops;
  Loops parts;
  for (const Loop& loop : loops)
    appendLoop(parts, {loop.extent, {2 * loop.strides[0], 2 * loop.strides[1]}});
  appendLoop(parts, {2, {1, 1}});
  return parts;
}

template <class Visit>
void forEachInParallel(const Loops& loops, const Visit& visit) {
  parallelRanges(loopCount(loops), loopCount(loops),
                 [&](size_t begin, size_t end) { forEachStep(loops, begin, end, visit); });
}

template <class T>
T sumOf(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
  } else {
    return static_cast<T>(a + b);
  }
}

}  // namespace

void addElements(DeviceType device, ValueType type, void* to, const void* from,
                 const Loops& loops) {
  if (loopCount(loops) == 0) return;
  const Loops parts = overParts(type, loops);
  if (device == DEVICE_TYPE_GPU)
    return runtime::addStrided(partTypeOf(type), to, from, parts, Stream().handle());
  visitType(type, [&](auto zero) {
    using Part = PartOf<decltype(zero)>;
    forEachInParallel(parts, [&](const LoopOffsets& at) {
      Part& sum = static_cast<Part*>(to)[at[0]];
      sum = sumOf(sum, static_cast<const Part*>(from)[at[1]]);
    });
  });
}

NonFinite findNonFinite(const Array& array) {
  if (array.size() == 0 || isIntegerType(array.valueType())) return {};
  // In the order of memory, and along a broadcast dimension only once.
  Loops dims;
  for (size_t dim = 0; dim < array.ndims(); ++dim) {
    const int64_t stride = array.strides()[dim];
    if (stride != 0) dims.push_back({array.shape()[dim], {stride, stride}});
  }
  std::sort(dims.begin(), dims.end(), [](const Loop& a, const Loop& b) {
    return std::abs(a.strides[0]) > std::abs(b.strides[0]);
  });
  Loops loops;
  for (const Loop& loop : dims) appendLoop(loops, loop);
  const Loops parts = overParts(array.valueType(), loops);
  const ValueType type = partTypeOf(array.valueType());
  if (array.place().isGpu()) {
    const GpuScope scope(array.place().id);
    const auto [nan, infinity] =
        runtime::findNonFinite(type, array.data(), parts, Stream().handle());
    return {nan, infinity};
  }
  std::atomic<bool> nan{false};
  std::atomic<bool> infinity{false};
  visitTypeAmong<float, double, float16, bfloat16>(type, [&](auto zero) {
    forEachInParallel(parts, [&](const LoopOffsets& at) {
      const double value = static_cast<const decltype(zero)*>(array.data())[at[0]];
      if (std::isfinite(value)) return;
      std::atomic<bool>& found = std::isnan(value) ? nan : infinity;
      if (!found.load(std::memory_order_relaxed)) found = true;
    });
  });
  return {nan, infinity};
}

}  // namespace paddle
