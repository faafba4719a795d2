// A recorded call in double precision, whose result is the higher-precision answer.
#pragma once

#include "paddle/function/Schema.h"
#include "paddle/function/check/CallRecord.h"

namespace paddle {

/// Whether the type is float16, bfloat16, float32 or complex64.
bool isNarrowType(ValueType type);

/// Whether an output may have both a narrow type and its wide one.
bool takesBothPrecisions(const FunctionSchema& schema);

/// The same numbers, strides and aliasing in float64 and complex128. Empty if the schema does not
/// take those types, or if a narrow array shares its block with an array of other numbers.
std::optional<CallRecord> widened(const CallRecord& call, const FunctionSchema& schema);

}  // namespace paddle
