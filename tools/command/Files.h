// The command's files. An extension, .npy, .mtx or .mtx.gz, gives the format of an array's.
#pragma once

#include <string>
#include <vector>

#include "paddle/function/Schema.h"
#include "paddle/math/AnyArray.h"

namespace paddle {

using Paths = std::vector<std::string>;

/// Reads the files of one call. Matrix Market files take the precision of the .npy files, or else
/// double, and are complex if those are. A complex one makes every real file complex. The first
/// `inputCount` files are for `inputs`, and become integers where an input takes nothing else.
std::vector<AnyArray> readArrays(const Paths& paths, const std::vector<ArgSchema>& inputs,
                                 size_t inputCount);

/// Throws unless each target can be written, and is a file of its own: not another target, not one
/// that the command prints to, and none of `kept`, which it has read and which hold no array.
void checkTargets(const Paths& targets, const Paths& kept);

/// Throws unless the target's format can hold the array. If it is one of `sources`, which held
/// `arrays`, it must keep its format, value type and rank, and stay sparse or dense.
void checkResultFits(const std::string& target, const AnyArray& result, const Paths& sources = {},
                     const std::vector<AnyArray>& arrays = {});

/// Writes all the files before it gives any of them its name.
void writeArrays(const Paths& paths, const std::vector<AnyArray>& arrays);

}  // namespace paddle
