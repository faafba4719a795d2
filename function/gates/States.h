// A batch of state vectors as a function's argument.
#pragma once

#include "paddle/function/BufferArg.h"
#include "paddle/math/base/Loops.h"

namespace paddle {

struct States {
  ValueType type = VALUE_TYPE_COMPLEX64;
  void* state = nullptr;
  int qubits = 0;
  /// Between neighbouring amplitudes.
  int64_t stride = 1;
  /// Stride 0 leads from one state to the next. Stride 1 walks an array that has the same batch
  /// dimensions, if there is one, and stride 2 counts the states.
  Loops batch;
};

/// Throws unless the argument's shape is (..., 2^n). `role` is "input" or "output".
States statesOf(const BufferArg& state, const char* role);

/// The loops of `States::batch`, where `other` holds the other array's strides, or is empty.
Loops batchLoops(const BufferArg& state, const Strides& other);

}  // namespace paddle
