#pragma once

#include "paddle/math/Array.h"

namespace paddle {

/// Whether two arrays share a byte. Interleaved views, such as two blocks of one matrix, do not.
/// Strides so irregular that a bounded search cannot tell count as overlapping.
bool overlaps(const Array& a, const Array& b);

/// Whether an array is unfit to write: false when, in order of size, each stride steps past all
/// that the smaller ones reach. Slices and permutations of a contiguous array always do.
bool overlapsItself(const Array& array);

}  // namespace paddle
