#include "paddle/function/product/blas/Combination.h"
#include "paddle/function/product/blas/LongSums.h"
#include "paddle/math/base/Arithmetic.h"
#include "paddle/math/base/Parallel.h"

namespace paddle {
namespace {

template <class To, class From>
void combine(const Combination& c) {
  using Wide = DoubleOf<To>;
  const Wide scale = narrowValue<Wide>(c.scale);
  const Wide keep = narrowValue<Wide>(c.keep);
  const size_t count = loopCount(c.loops);
  parallelRanges(count, count * std::max<size_t>(c.parts, 1), [&](size_t begin, size_t end) {
    forEachStep(c.loops, begin, end, [&](const LoopOffsets& at) {
      const auto part = [&](size_t i) {
        return Wide(
            static_cast<const From*>(c.from)[at[1] + static_cast<int64_t>(i) * c.partStride]);
      };
      To& element = static_cast<To*>(c.to)[at[0]];
      Wide sum = c.parts > 0 ? part(0) : Wide();
      for (size_t i = 1; i < c.parts; ++i) sum += part(i);
      // A complex product with 1 would spread an infinity to the other part, as NaN.
      if (scale != 1.0) sum = times(scale, sum);
      if (keep != 0.0) sum += times(keep, Wide(element));
      element = static_cast<To>(sum);
    });
  });
}

}  // namespace

void combineOnCpu(const Combination& combination) {
  combination.visitTypes(
      [&](auto to, auto from) { combine<decltype(to), decltype(from)>(combination); });
}

}  // namespace paddle
