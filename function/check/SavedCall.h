// A recorded call as a folder: call.json, a .npy file for each block and a file for each text.
#pragma once

#include "paddle/function/check/CallRecord.h"

namespace paddle {

/// Makes a new folder in `parent`, and returns its path. Of objects in the config it can save only
/// those of a SavedType.
std::string saveCall(const CallRecord& call, const std::string& parent);

/// Throws if anything is missing, or an array lies outside its block.
CallRecord loadCall(const std::string& folder);

}  // namespace paddle
