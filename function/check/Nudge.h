// Changes to the numbers of a recorded call, which show what each result depends on.
#pragma once

#include "paddle/function/check/CallRecord.h"

namespace paddle {

/// How many different nudges there are for the call.
size_t nudgeCount(const CallRecord& call);

/// The call with floating-point numbers changed by up to `share` of themselves. `round` is below
/// `nudgeCount(call)`, and chooses the arguments and the pattern.
CallRecord nudged(const CallRecord& call, double share, size_t round);

/// Some places in the inputs, as shares of their lengths. Each input's least and greatest number
/// lie at one of them.
std::vector<double> samplePlaces(const CallRecord& call);

/// The call with each floating-point input filled with its number at `place`.
CallRecord withOnePlace(const CallRecord& call, double place);

/// The call with `factor` times the size of each floating-point number.
CallRecord withoutSigns(const CallRecord& call, double factor);

/// The call with `standIn` for each NaN and infinity.
CallRecord withoutNonFinite(const CallRecord& call, double standIn);

/// The call with an ordinary number for each floating-point zero.
CallRecord withoutZeros(const CallRecord& call);

}  // namespace paddle
