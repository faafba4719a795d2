// NumPy's .npy files.
#pragma once

#include <ostream>
#include <string>

#include "paddle/math/Array.h"

namespace paddle {

/// Reads header versions 1, 2 and 3 and either byte order. A file in Fortran order comes back
/// with column-major strides.
Array readNpy(const std::string& path);

/// Writes an array from any place and layout, in C order. The file appears whole or not at all.
void writeNpy(const std::string& path, const Array& array);
/// The same, to a stream.
void writeNpy(std::ostream& stream, const Array& array);

/// Writes only the header, for a caller that writes the elements itself, in C order.
void writeNpyHeader(std::ostream& stream, ValueType type, const TensorShape& shape);

}  // namespace paddle
