// Holds each result to the exact one. A determinant must have all but its last digits. An entry of
// an inverse also has room for the cancellation in its own cofactor, but for none in the
// determinant.
#include <fmt/format.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "paddle/function/inverse/InverseOp.h"
#include "paddle/function/inverse/QuadMatrix.h"

namespace paddle {

std::string faultInInverses(const BufferArgs& inputs, const BufferArgs& outputs) {
  const Array matrices = inputs[0].array().convert(VALUE_TYPE_DOUBLE);
  const size_t side = matrices.shape().dims().back();
  const bool single = inputs[0].valueType() == VALUE_TYPE_FLOAT;
  const double rounding = 32 * machineEpsilon(inputs[0].valueType());
  for (size_t o = 0; o < outputs.size(); ++o) {
    const Array results = outputs[o].array().convert(VALUE_TYPE_DOUBLE);
    const bool isInverse = results.ndims() == matrices.ndims();
    const size_t each = isInverse ? side * side : 1;
    for (size_t item = 0; item * each < results.size(); ++item) {
      const QuadMatrix matrix{matrices.data<double>() + item * side * side, side};
      if (!std::all_of(matrix.entries, matrix.entries + side * side,
                       [](double entry) { return std::isfinite(entry); }))
        continue;
      const QuadSum det = matrix.determinant();
      const Quad doubt = det.size * 0x1p-109;
      // Not even quadruple precision tells such a matrix from a singular one.
      if (isInverse && sizeOf(det.value) <= 4 * doubt) continue;
      for (size_t at = item * each; at < (item + 1) * each; ++at) {
        Quad exact = det.value;
        Quad room = rounding * sizeOf(det.value) + doubt;
        if (isInverse) {
          const QuadSum top = matrix.cofactor(at % side, at / side % side);
          exact = top.value / det.value;
          room = (2 * room * sizeOf(exact) + 4 * DBL_EPSILON * top.size) / sizeOf(det.value);
        }
        const double result = results.data<double>()[at];
        const bool overflows = std::isinf(result) &&
                               (result < 0 ? -exact : exact) + room >= (single ? FLT_MAX : DBL_MAX);
        if (overflows || sizeOf(result - exact) <= room + (single ? FLT_TRUE_MIN : DBL_TRUE_MIN))
          continue;
        return fmt::format("the {} at {} is {} instead of {}",
                           isInverse ? "inverse" : "determinant", indexText(results.shape(), at),
                           result, static_cast<double>(exact));
      }
    }
  }
  return "";
}

}  // namespace paddle
