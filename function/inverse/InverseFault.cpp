// Near a singular matrix two right inverses share no digit, so each is held to the exact one, with
// room for the cancellation in its cofactors and its determinant.
#include <fmt/format.h>

#include <cmath>

#include "paddle/function/inverse/InverseOp.h"

namespace paddle {
namespace {

// A sum, and the sum of its terms' sizes.
struct Sum {
  long double value = 0;
  long double size = 0;
};

// A smaller matrix is continued with the identity.
Sum cofactor(const double* matrix, size_t side, size_t row, size_t col) {
  const auto at = [&](size_t down, size_t across) -> long double {
    const size_t i = (row + down) % 3;
    const size_t j = (col + across) % 3;
    return i < side && j < side ? matrix[i * side + j] : i == j ? 1 : 0;
  };
  return {at(1, 1) * at(2, 2) - at(1, 2) * at(2, 1),
          std::abs(at(1, 1) * at(2, 2)) + std::abs(at(1, 2) * at(2, 1))};
}

}  // namespace

std::string faultInInverses(const BufferArgs& inputs, const BufferArgs& outputs) {
  const Array matrices = inputs[0].array().convert(VALUE_TYPE_DOUBLE);
  const size_t side = matrices.shape().dims().back();
  const double rounding = 16 * machineEpsilon(inputs[0].valueType());
  for (size_t o = 0; o < outputs.size(); ++o) {
    const Array results = outputs[o].array().convert(VALUE_TYPE_DOUBLE);
    const bool isInverse = results.ndims() == matrices.ndims();
    for (size_t at = 0; at < results.size(); ++at) {
      const double* matrix =
          matrices.data<double>() + (isInverse ? at / side / side : at) * side * side;
      Sum det;
      for (size_t col = 0; col < side; ++col) {
        det.value += matrix[col] * cofactor(matrix, side, 0, col).value;
        det.size += std::abs(matrix[col]) * cofactor(matrix, side, 0, col).size;
      }
      const bool singular = std::abs(det.value) <= rounding * det.size;
      // Near the ends of the type's range, products overflow or underflow.
      const bool inRange =
          det.size == 0 ||
          std::abs(std::log2(det.size)) < (inputs[0].valueType() == VALUE_TYPE_FLOAT ? 100 : 960);
      if (!inRange || (isInverse && singular)) continue;
      Sum exact = det;
      if (isInverse) {
        const Sum top = cofactor(matrix, side, at % side, at / side % side);
        exact.value = top.value / det.value;
        exact.size = (top.size + std::abs(exact.value) * det.size) / std::abs(det.value);
      }
      const double result = results.data<double>()[at];
      if (std::abs(result - exact.value) <= rounding * exact.size) continue;
      return fmt::format("the {} at {} is {} instead of {}", isInverse ? "inverse" : "determinant",
                         indexText(results.shape(), at), result, static_cast<double>(exact.value));
    }
  }
  return "";
}

}  // namespace paddle
