// Copies between layouts and places.
#pragma once

#include "paddle/math/Array.h"
#include "paddle/math/base/Loops.h"

namespace paddle {

/// Copies within the host, or within the current GPU on the current stream. Stride 0 of each loop
/// is the destination's and stride 1 the source's. The two must not overlap.
void copyElements(DeviceType device, void* to, const void* from, size_t elementBytes,
                  const Loops& loops);

/// Turns `count` contiguous floats into doubles, or else doubles into floats, on that device.
void convertFloats(DeviceType device, void* to, const void* from, size_t count, bool widens);

/// Implements `Array::copyFrom`.
void copyArray(const Array& to, const Array& from, Stream stream, bool wait);

}  // namespace paddle
