#pragma once

#include <cstddef>

#include "paddle/math/Float16.h"

namespace paddle {

/// float16's conversions for contiguous numbers, with vector instructions where there are some.
void convertNumbers(float* to, const float16* from, size_t count);
void convertNumbers(float16* to, const float* from, size_t count);

}  // namespace paddle
