#pragma once

#include "paddle/function/mul/MulOp.h"
#include "paddle/math/Kernel.cuh"

namespace paddle {

template <class T>
using Value = typename GpuType<T>::Value;
template <class T>
using Loose = typename GpuType<T>::Loose;

/// How a kernel writes a sum to C.
template <class T>
struct Scales {
  explicit Scales(const MulProblem& problem)
      : alpha(GpuType<T>::from(problem.scaleAB)),
        beta(GpuType<T>::from(problem.scaleT)),
        readsC(problem.scaleT != 0.0) {}

  __device__ Value<T> scaled(const Loose<T>& c) const {
    return readsC ? beta * Value<T>(c) : Value<T>{};
  }
  __device__ void write(Loose<T>& c, Value<T> sum) const { c = alpha * sum + scaled(c); }

  Value<T> alpha;
  Value<T> beta;
  bool readsC;
};

}  // namespace paddle
