#pragma once

#include <string>
#include <utility>

#include "paddle/math/Array.h"

namespace paddle {

/// The counter for a floor that is computed: the least time for the bytes, or for the operations on
/// `type`. The GPU's rates are an H100's, and the CPU's are measured once.
std::pair<std::string, double> roofline(DeviceType device, size_t bytes, size_t operations = 0,
                                        ValueType type = VALUE_TYPE_DOUBLE);

/// Negates an array of floats on the CPU. Each thread walks `streams` parts of it side by side.
void scaleInPlace(const Array& array, size_t streams = 1);

}  // namespace paddle
