#pragma once

#include <cstddef>

#include "paddle/math/Float16.h"

namespace paddle {

/// The 16-bit types' conversions for contiguous numbers, with vector instructions where there are
/// some.
void convertNumbers(float* to, const float16* from, size_t count);
void convertNumbers(float16* to, const float* from, size_t count);
void convertNumbers(float* to, const bfloat16* from, size_t count);
void convertNumbers(bfloat16* to, const float* from, size_t count);

}  // namespace paddle
