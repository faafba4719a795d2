#pragma once

#include <string>
#include <vector>

namespace paddle {

/// Repeats a saved call, compares it with its twin, and returns the exit status. If `function` is
/// not empty, it runs instead of the saved one. `targets` may name a file for each output. Then it
/// times `repeats` further calls.
int replay(const std::string& folder, const std::string& function,
           const std::vector<std::string>& targets, size_t repeats);

}  // namespace paddle
