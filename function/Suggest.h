#pragma once

#include <string>
#include <vector>

namespace paddle {

/// The end of a message about an unknown name: "; did you mean X?", with the nearest known one.
std::string suggest(const std::string& unknown, const std::vector<std::string>& known);

}  // namespace paddle
