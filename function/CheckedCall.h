// What the registry's wrapper and the command ask of function/check/.
#pragma once

#include "paddle/function/Function.h"

namespace paddle {

/// Counts a call of the function, and says whether it is to be checked.
bool isCrossCheckDue(const std::string& name);

/// `work` makes the call itself, whose result the caller keeps.
void runCrossChecked(const std::string& name, const FuncConfig& config, const BufferArgs& inputs,
                     const BufferArgs& outputs, const std::function<void()>& work);

/// While it lives, no call on this thread is checked.
class CrossCheckPause {
 public:
  CrossCheckPause();
  ~CrossCheckPause();
  CrossCheckPause(const CrossCheckPause&) = delete;
  CrossCheckPause& operator=(const CrossCheckPause&) = delete;
};

}  // namespace paddle
