#include "paddle/math/Vector.h"

#include "paddle/math/base/Fail.h"

namespace paddle {

const Array& checkBacking(const Array& array, ValueType type, size_t rank, DeviceType device) {
  array.requireType(type);
  const char* kind = rank == 1 ? "vector" : "matrix";
  if (array.ndims() != rank || !array.isContiguous()) {
    fail("a {} must be contiguous and of rank {}, but this is {}{}", kind, rank,
         array.isContiguous() ? "" : "strided ", array.toString());
  }
  if (array.data() != nullptr && array.place().type != device) {
    fail("a {} {} cannot use memory on {}", device == DEVICE_TYPE_GPU ? "GPU" : "CPU", kind,
         array.place().toString());
  }
  return array;
}

}  // namespace paddle
