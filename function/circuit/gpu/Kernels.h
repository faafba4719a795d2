// The kernels that run a plan. Their files are slow to compile, so they know
// neither Circuit nor Plan.
#pragma once

#include <cstdint>

#include "paddle/function/circuit/Angle.h"
#include "paddle/function/circuit/gpu/Records.h"
#include "paddle/math/ValueType.h"

namespace paddle {

/// Evenly spaced states of the complex type T. Strides count amplitudes.
template <class T>
struct GpuStates {
  T* first;
  int qubits;
  size_t count;
  /// Between neighbouring amplitudes, and from one state to the next.
  int64_t stride;
  int64_t stateStride;
  /// e^(i x) for each bound angle x, and how far that list moves from one state to the next.
  const T* bound = nullptr;
  int64_t boundStride = 0;
};

template <class T>
void launchPass(const GpuLaunch& launch, const GpuStates<T>& states);

struct PermutationPass;
template <class T>
void launchPermutation(const PermutationPass& pass, const GpuStates<T>& states);

/// Whether this build can run rounds on the current GPU, and that has fast tensor cores for them.
bool hasRoundsKernel();
/// `fragments` is on the GPU.
void launchRounds(const GpuLaunch& launch, const GpuStates<complex128>& states,
                  const complex128* fragments);

/// Runs a pass on the states and on `costates`, which are laid out alike. Each state's tiles are
/// shared among `chunks` thread blocks, at most one for each. For each state, and then for each of
/// the launch's angles, `partial` gets each thread block's share of the inner product.
template <class T>
void launchBackwardPass(const GpuLaunch& launch, const GpuStates<T>& states, T* costates,
                        unsigned chunks, double* partial);

struct ChainRule;
void launchChainRule(const ChainRule& rule);

/// Expressions and sets of parameters, all in the GPU's memory.
struct GpuAngles {
  /// Angle j is the operations from `starts[j]` to `starts[j + 1]`.
  const AngleOp* ops;
  const int64_t* starts;
  size_t count;
  const double* parameters;
  size_t sets;
  /// From one set to the next, and between a set's parameters.
  int64_t setStride;
  int64_t stride;
};

/// Writes e^(i x) for each angle x of each set.
template <class T>
void launchBinding(const GpuAngles& angles, T* bound);

}  // namespace paddle
