// Where the first NaN came from, where the time goes, and what a chosen call was given. Each switch
// holds for all threads, and replaces what the environment set.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace paddle {

/// Turns the NaN trap on or off, as PADDLE_LIKE_NAN does. A call that makes a NaN or an infinity
/// from finite inputs then throws, after it has written its outputs, and is saved in the
/// cross-check's folder.
void setNanTrap(bool on = true);

/// Saves one call in the cross-check's folder, right or wrong, as PADDLE_LIKE_SAVE does. `function`
/// is a name such as "MulOp" or "MulOp-GPU", and `number` counts its calls from now on, from 1.
void saveNthCall(const std::string& function, size_t number);

/// Starts the profile afresh, or stops it and keeps its rows. Unlike PADDLE_LIKE_PROFILE, it prints
/// nothing when the program ends.
void setProfile(bool on = true);

/// The calls of one function on one set of shapes, under one label.
struct ProfileRow {
  std::string label;      ///< As CallLabel::current() gave it.
  std::string function;   ///< Such as "MulOp-GPU".
  std::string arguments;  ///< The types and shapes of the inputs and the outputs.
  size_t calls = 0;       ///< How many were made.
  double seconds = 0;     ///< The time of all of them. On a GPU it is the time on their stream.
  /// The time of the first, which may plan and compile. If there are more, the rates leave it out.
  double firstSeconds = 0;
  /// The arguments' bytes. An output that is also read counts twice.
  double bytesPerSecond = 0;
  /// By FunctionBase::ops(). It is 0 for a function that does not count them.
  double operationsPerSecond = 0;
  /// `bytesPerSecond` over that of a large copy on the same device, or 0 if there was no room for
  /// one.
  double bandwidthShare = 0;
};

/// The rows so far, the longest first. It waits for the calls that are still on a GPU, and the
/// first time it measures each device's bandwidth.
std::vector<ProfileRow> profileRows();

/// The same as a table, with a line for each row.
std::string profileText();

}  // namespace paddle
