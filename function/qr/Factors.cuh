// Compact column-major matrices in scratch memory, and the blocked method on them.
#pragma once

#include "paddle/function/qr/QrGpu.cuh"

namespace paddle {

template <class V>
struct Stack {
  V* data = nullptr;
  int rows = 0;
  int cols = 0;

  Stack() = default;
  Stack(int64_t count, int ownRows, int ownCols, Workspace& workspace)
      : data(workspace.take<V>(count * ownRows * ownCols)), rows(ownRows), cols(ownCols) {}

  __host__ __device__ V& operator()(int64_t item, int i, int j) const {
    return data[(item * cols + j) * rows + i];
  }
};

template <class T>
struct Factors {
  using V = typename GpuType<T>::Value;

  int64_t count;
  /// m x n. Factoring leaves the reflectors below its diagonal, and R's columns past the kth.
  Stack<V> a;
  /// R's first k columns. What lies below the diagonal is undefined.
  Stack<V> upper;
  Stack<V> tau;
  /// For the blocked method: T of each block of reflectors, side by side.
  Stack<V> triangles;

  Factors(int64_t matrices, int m, int n, Workspace& workspace)
      : count(matrices),
        a(count, m, n, workspace),
        upper(count, std::min(m, n), std::min(m, n), workspace),
        tau(count, std::min(m, n), 1, workspace) {}

  int k() const { return tau.rows; }
};

/// The reflectors that update the rest of a matrix together.
constexpr int kQrBlock = 64;

/// Panels are factored by our own kernel, and applied in blocks as matrix products. It keeps each
/// reflector whole in `a`, with its 1 and the zeros above.
template <class T>
struct BlockedQr {
  using V = typename GpuType<T>::Value;

  static void factor(Factors<T>& factors, bool forQ, Workspace& workspace);
  /// Instead of `factor`, for reflectors that are there already.
  static void adopt(Factors<T>& factors, Workspace& workspace);
  /// Multiplies `q`, which is zero below its kth row, by Q. Those zeros need not be there if k is
  /// at most `kQrBlock`. With `diagonal`, `q` is zero off its diagonal.
  static void multiply(const Factors<T>& factors, const Stack<V>& q, bool diagonal,
                       Workspace& workspace);
};

}  // namespace paddle
