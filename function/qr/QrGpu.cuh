// What the GPU's QR kernels share.
#pragma once

#include "paddle/function/qr/Householder.cuh"
#include "paddle/function/qr/QrOp.h"

namespace paddle {

/// Evenly spaced matrices of the caller's.
template <class T>
struct UserMatrices {
  typename GpuType<T>::Loose* data;
  int64_t itemStride, rowStride, colStride;
  int rows, cols;

  UserMatrices(const QrOperand& operand, size_t first)
      : data(operand.item<typename GpuType<T>::Loose>(first)),
        itemStride(operand.batch.empty() ? 0 : operand.batch.back().strides[0]),
        rowStride(operand.rowStride),
        colStride(operand.colStride),
        rows(static_cast<int>(operand.rows)),
        cols(static_cast<int>(operand.cols)) {}

  __device__ bool byRows() const { return llabs(colStride) < llabs(rowStride); }

  __device__ auto& operator()(int64_t item, int i, int j) const {
    return data[item * itemStride + i * rowStride + j * colStride];
  }
};

/// A part of a batch in which every argument is evenly spaced.
template <class T>
struct QrRun {
  using V = typename GpuType<T>::Value;

  QrKind kind;
  int64_t count;
  int m, n, k;
  UserMatrices<T> in, out, r, tau;
  UserMatrices<PartOf<T>> logdet;

  QrRun(const QrProblem& p, size_t first, size_t items)
      : kind(p.kind),
        count(static_cast<int64_t>(items)),
        m(static_cast<int>(p.m())),
        n(static_cast<int>(p.n())),
        k(static_cast<int>(p.k())),
        in(p.in, first),
        out(p.out, first),
        r(p.r, first),
        tau(p.tau, first),
        logdet(p.logdet, first) {}

  __device__ V input(int64_t item, int i, int j) const {
    return kind != QrKind::kUngqr || (j < tau.rows && i > j) ? V(in(item, i, j)) : V{};
  }
  __device__ V inputTau(int64_t item, int j) const {
    return j < tau.rows ? V(tau(item, j, 0)) : V{};
  }
};

/// These two run the whole problem in one kernel, if its matrices suit them.
bool solveInRegisters(const QrProblem& problem, size_t first, size_t count, Workspace& workspace);
bool solveInSharedMemory(const QrProblem& problem, size_t first, size_t count);
/// Whether `solveInMainMemory` would cut the matrices into leaves of rows.
bool takesTree(const QrProblem& problem);
/// Takes matrices of any size.
void solveInMainMemory(const QrProblem& problem, size_t first, size_t count, Workspace& workspace);

}  // namespace paddle
