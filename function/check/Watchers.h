// The watchers, and what they share. None of their state has a lock or is ever destroyed, so that a
// call or a report may come after a fork, or while the program exits.
#pragma once

#include "paddle/function/WatchedCall.h"
#include "paddle/function/check/CallRecord.h"

namespace paddle {

// Each `is...On` reads the environment at first, and throws if that holds a bad value. A watcher
// that is turned on later sets `mayBeWatched`.

bool isCrossCheckOn();
void runCrossChecked(const WatchedCall& call, const CallWork& work);

bool isNanTrapOn();
/// `number` counts the calls of the function and its twins.
void runTrapped(const WatchedCall& call, size_t number, const CallWork& work);

bool isProfileOn();
void runProfiled(const WatchedCall& call, const CallWork& work);

bool isSavingOn();
void saveIfChosen(const WatchedCall& call);

/// Throws unless the variable is unset, empty or a whole number.
size_t numberInEnvironment(const char* name, size_t fallback);

/// Writes to standard error, and does not throw if that is closed.
void printNotice(const std::string& text);

/// Whether it goes into a CUDA graph, where nothing can be read or timed.
bool isCaptured(const WatchedCall& call);

/// For each output, whether the call reads what it held.
std::vector<bool> outputsRead(const WatchedCall& call);

/// Such as "The call is [float32 (2)] -> [float32 (2)] with {}, under the label step".
std::string describeCall(const WatchedCall& call);

/// Saves the call that `record` makes, if the cross-check's options leave room for its `bytes`.
/// Returns the command that repeats it, or why it is not saved.
std::string saveWithin(size_t maxBytes, size_t bytes, const std::function<CallRecord()>& record);

/// The same for a call that has failed, of which only the first few are saved. `number` counts
/// them.
std::string saveFailure(size_t number, size_t bytes, const std::function<CallRecord()>& record);

}  // namespace paddle
