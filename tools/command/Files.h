// The files of `paddle_like run`. A file's extension, .npy or .mtx, gives its format.
#pragma once

#include <string>
#include <vector>

#include "paddle/math/AnyArray.h"

namespace paddle {

/// Reads the files of one call. Matrix Market files take the precision of the .npy files, or else
/// double, and are complex if those are. A complex one makes every real file complex.
std::vector<AnyArray> readArrays(const std::vector<std::string>& paths);

/// Throws unless the file's format can hold the array.
void checkFormatFits(const std::string& path, const AnyArray& array);

/// Writes all the files before it gives any of them its name.
void writeArrays(const std::vector<std::string>& paths, const std::vector<AnyArray>& arrays);

}  // namespace paddle
