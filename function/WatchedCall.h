// What the registry's wrapper and the tools ask of function/check/, whose watchers are the
// cross-check, the NaN trap, the profile and the saving of a chosen call.
#pragma once

#include <atomic>

#include "paddle/function/Function.h"

namespace paddle {

/// A call whose arguments have passed their checks.
struct WatchedCall {
  const std::string& name;
  /// Not the registry's wrapper, but what it wraps.
  FunctionBase& function;
  const FuncConfig& config;
  const BufferArgs& inputs;
  const BufferArgs& outputs;
};

/// Makes the call itself, whose result the caller keeps.
using CallWork = std::function<void()>;

/// All that a call pays while every watcher is off. It is true until a call has found them so.
extern std::atomic<bool> mayBeWatched;

/// Runs `work` under the watchers that are on.
void runWatched(const WatchedCall& call, const CallWork& work);

/// While it lives, no call on this thread is watched.
class WatchPause {
 public:
  WatchPause();
  ~WatchPause();
  WatchPause(const WatchPause&) = delete;
  WatchPause& operator=(const WatchPause&) = delete;
};

}  // namespace paddle
