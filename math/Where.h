// Says in words where some of an array's elements lie, since the pattern often names the bug.
#pragma once

#include <string>
#include <vector>

#include "paddle/math/TensorShape.h"

namespace paddle {

/// Such as "; they lie in the last row" or "; they lie in every 32nd column from 31". `marked` has
/// a flag for each element, in row-major order. It is empty if there is no pattern to tell.
std::string whereText(const TensorShape& shape, const std::vector<bool>& marked);

}  // namespace paddle
