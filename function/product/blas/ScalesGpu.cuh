#pragma once

#include "paddle/function/product/blas/LongSums.h"
#include "paddle/function/product/blas/MulProblem.h"
#include "paddle/math/gpu/Kernel.cuh"

namespace paddle {

template <class T>
using Value = typename GpuType<T>::Value;
template <class T>
using Loose = typename GpuType<T>::Loose;
template <class T>
using WideValue = Value<DoubleOf<T>>;

template <class R>
__device__ double widened(R value) {
  return static_cast<double>(value);
}
template <class R, size_t kAlignment>
__device__ GpuComplex<double> widened(GpuComplex<R, kAlignment> value) {
  return {value.re, value.im};
}

template <class R>
__device__ void roundInto(R& to, double value) {
  to = static_cast<R>(value);
}
template <class R, size_t kAlignment>
__device__ void roundInto(GpuComplex<R, kAlignment>& to, GpuComplex<double> value) {
  to = {static_cast<R>(value.re), static_cast<R>(value.im)};
}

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

/// The operands of a sampled product. A's rows and B's columns are contiguous.
template <class T>
struct Sampled {
  Sampled(const MulProblem& problem, const SparseLines& lines)
      : indices(lines.indices.data<int>()),
        a(static_cast<const Value<T>*>(problem.a().data)),
        aStride(problem.a().rowStride),
        aConj(problem.a().conj),
        b(static_cast<const Value<T>*>(problem.b().data)),
        bStride(problem.b().colStride),
        bConj(problem.b().conj),
        length(static_cast<int64_t>(problem.k())),
        c(static_cast<Loose<T>*>(problem.c().data)),
        scales(problem) {}

  const int* indices;
  const Value<T>* a;
  int64_t aStride;
  bool aConj;
  const Value<T>* b;
  int64_t bStride;
  bool bConj;
  int64_t length;
  Loose<T>* c;
  Scales<T> scales;
};

}  // namespace paddle
