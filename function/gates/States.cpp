#include "paddle/function/gates/States.h"

#include "paddle/math/base/Bits.h"
#include "paddle/math/base/Fail.h"

namespace paddle {

States statesOf(const BufferArg& state, const char* role) {
  const TensorShape& shape = state.shape();
  const size_t length = shape.ndims() > 0 ? shape.dims().back() : 0;
  if (countBits(length) != 1) {
    fail("{} state is {}, but its last extent must be a power of two", role, state.toString());
  }
  return {state.valueType(), state.data(), lowestBit(length), state.array().strides().back(),
          batchLoops(state, {})};
}

Loops batchLoops(const BufferArg& state, const Strides& other) {
  const std::vector<size_t>& dims = state.shape().dims();
  Loops loops;
  size_t inner = state.numElements() / dims.back();
  for (size_t dim = 0; dim + 1 < dims.size(); ++dim) {
    inner /= std::max(dims[dim], size_t{1});
    appendLoop(loops, {dims[dim],
                       {state.array().strides()[dim], other.empty() ? 0 : other[dim],
                        static_cast<int64_t>(inner)}});
  }
  return loops;
}

}  // namespace paddle
