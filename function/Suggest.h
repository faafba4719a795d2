#pragma once

#include <string>
#include <vector>

namespace paddle {

/// The end of a message about an unknown name: "; did you mean X?", with the nearest known one.
std::string suggest(const std::string& unknown, const std::vector<std::string>& known);

/// `text` as one word of a command that a user can paste into a shell.
std::string shellWord(const std::string& text);

}  // namespace paddle
