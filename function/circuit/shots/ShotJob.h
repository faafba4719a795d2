// The memory in which RunShots works.
#pragma once

#include "paddle/function/circuit/shots/ShotTables.h"
#include "paddle/math/base/HostDevice.h"

namespace paddle {

/// What all workers share. Each touches only its own shots' parts.
struct ShotJob {
  ShotTables tables;
  uint64_t seed;
  uint64_t firstShot;
  int shots;
  /// How many copies of the state a worker may keep.
  int copies;
  /// One of each for a shot.
  uint64_t* streams;
  int* order;
  int* spare;
  uint64_t* bits;
  double* values;

  static constexpr int kMaxDepth = 32;

  PADDLE_HOST_DEVICE size_t amplitudes() const { return size_t{1} << tables.qubits; }
  /// Sampling keeps the running sum at the end of each of this many runs of amplitudes.
  PADDLE_HOST_DEVICE int runs() const { return 1 << (tables.qubits + 1) / 2; }
  /// A worker's scratch: the classical memories, and the weights of operators or of runs.
  PADDLE_HOST_DEVICE size_t memoryWords() const { return size_t{kMaxDepth + 1} * tables.words; }
  PADDLE_HOST_DEVICE size_t weightCount() const {
    return size_t{1} * runs() + tables.mostOperators;
  }
};

struct WorkerMemory {
  Amplitude* state;
  /// Unused if the state is one tile.
  Amplitude* tile;
  Amplitude* copies;
  uint64_t* memory;
  double* weights;
};

}  // namespace paddle
