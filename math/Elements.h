// Passes over every element of a strided array, on either device.
#pragma once

#include "paddle/math/Array.h"
#include "paddle/math/base/Loops.h"

namespace paddle {

/// Adds `from` to `to`, with the arguments of `copyElements`. Integers wrap around.
void addElements(DeviceType device, ValueType type, void* to, const void* from, const Loops& loops);

/// Which kinds of numbers that are not finite an array holds.
struct NonFinite {
  bool nan = false;
  bool infinity = false;
};

/// Waits for the current stream if the array is on the GPU.
NonFinite findNonFinite(const Array& array);

}  // namespace paddle
