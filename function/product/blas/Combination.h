// The element-wise step around a product. It scales C, adds up the blocks of long sums, and
// converts between precisions.
#pragma once

#include "paddle/math/ValueType.h"
#include "paddle/math/base/Loops.h"

namespace paddle {

/// to = scale (the sum of `parts` arrays) + keep to, in double precision and rounded once. The two
/// types are floating-point, and both real or both complex.
struct Combination {
  ValueType toType;
  void* to;
  ValueType fromType;
  const void* from;
  /// Stride 0 walks `to`, and stride 1 each part.
  Loops loops;
  size_t parts = 1;
  int64_t partStride = 0;
  complex128 scale = 1;
  /// With 0, `to` is not read.
  complex128 keep = 0;

  /// The conversion in the other direction.
  Combination reversed() const {
    Combination back{fromType, const_cast<void*>(from), toType, to, loops};
    for (Loop& loop : back.loops) std::swap(loop.strides[0], loop.strides[1]);
    return back;
  }

  /// Calls `visit(To(), From())`.
  template <class Visit>
  void visitTypes(const Visit& visit) const {
    const auto among = [&](auto... zeros) {
      visitTypeAmong<decltype(zeros)...>(toType, [&](auto toZero) {
        visitTypeAmong<decltype(zeros)...>(fromType,
                                           [&](auto fromZero) { visit(toZero, fromZero); });
      });
    };
    if (isComplexType(toType)) return among(complex64(), complex128());
    const bool hasBfloat = toType == VALUE_TYPE_BFLOAT16 || fromType == VALUE_TYPE_BFLOAT16;
    hasBfloat ? among(0.0F, 0.0, bfloat16()) : among(0.0F, 0.0, float16());
  }
};

using Combine = void (*)(const Combination&);
void combineOnCpu(const Combination& combination);
void combineOnGpu(const Combination& combination);

}  // namespace paddle
