// For a caller that has arrays by name, and only some of the outputs, as Python's `evaluate` does.
#pragma once

#include <set>

#include "paddle/function/Schema.h"

namespace paddle {

/// The names of a call's arguments, in order.
struct MapNames {
  std::vector<std::string> inputs, outputs;
};

/// Throws, with the place in the text, unless the arrays and numbers that are given suit it.
MapNames mapNames(const std::string& text, const std::set<std::string>& arrays,
                  const std::set<std::string>& numbers);

/// `arrays` has the inputs and then the outputs. Returns what to allocate for those that are null
/// or missing.
std::vector<OutputSpec> mapOutputs(const FuncConfig& config, size_t inputCount,
                                   const std::vector<const Array*>& arrays);

}  // namespace paddle
