#include "paddle/function/mul/MulOp.h"
#include "paddle/function/qr/Factors.cuh"

namespace paddle {
namespace {

// The reflectors that update the rest of a matrix together, and those that one kernel makes.
constexpr int kBlock = 64;
constexpr int kPanel = 16;

// One thread block factors `width` columns of one matrix, from the diagonal entry `first` on. They
// stay in shared memory if `kShared`. R's part of them moves to `upper`.
template <class T, bool kShared>
__global__ void __launch_bounds__(512)
    factorPanel(const Factors<T> f, const Stack<typename GpuType<T>::Value> triangle, int first,
                int width, int lanes) {
  using V = typename GpuType<T>::Value;
  const int64_t item = blockIdx.x;
  const int rows = f.a.rows - first;
  const int leading = kShared ? rows | 1 : f.a.rows;
  V* const square = sharedValues<V>();
  V* const tau = square + kPanel * kPanel;
  V* const panel = kShared ? tau + kPanel : &f.a(item, first, first);
  const int col = static_cast<int>(threadIdx.x) / lanes;
  const int lane = static_cast<int>(threadIdx.x) % lanes;
  V* const stored = &f.a(item, first, first + col);
  V* const own = panel + int64_t{col} * leading;

  if (kShared && col < width) {
#pragma unroll 8
    for (int i = lane; i < rows; i += lanes) own[i] = stored[i];
  }
  ColumnGroup<T>(panel, leading, rows, width, lanes).factor(width, tau, square);
  formTriangle(square, width, tau);
  if (col < width) {
    for (int i = lane; i <= first + col; i += lanes) {
      V& entry = i < first ? f.a(item, i, first + col) : own[i - first];
      f.upper(item, i, first + col) = entry;
      entry = i == first + col ? V{1} : V{};
    }
  }
  __syncthreads();
  if (col >= width) return;
  for (int i = lane; kShared && i < rows; i += lanes) stored[i] = own[i];
  for (int i = lane; i < width; i += lanes)
    triangle(item, i, col) = i <= col ? square[i + col * width] : V{};
  if (lane == 0) f.tau(item, first + col, 0) = tau[col];
}

// Turns the inner products of one block's reflectors into its T, with one thread for each row.
template <class T>
__global__ void finishTriangle(const Factors<T> f, int first, int width) {
  using V = typename GpuType<T>::Value;
  V* const square = sharedValues<V>();
  const auto i = static_cast<int>(threadIdx.x);
#pragma unroll 8
  for (int j = 0; j < width; ++j) square[i + j * width] = f.triangles(blockIdx.x, i, first + j);
  __syncthreads();
  formTriangle(square, width, &f.tau(blockIdx.x, first, 0));
  for (int j = 0; j < width; ++j)
    f.triangles(blockIdx.x, i, first + j) = i <= j ? square[i + j * width] : V{};
}

// The same part of every matrix in a stack.
struct Part {
  MulOperand operand;
  int64_t itemStride;

  template <class V>
  Part(const Stack<V>& stack, int top, int left, int rows, int cols)
      : operand{&stack(0, top, left), static_cast<size_t>(rows), static_cast<size_t>(cols), 1,
                stack.rows},
        itemStride(int64_t{stack.rows} * stack.cols) {}

  Part adjoint() const {
    Part part = *this;
    part.operand = operand.transposed();
    part.operand.conj = true;
    return part;
  }

  Part top(int rows) const {
    Part part = *this;
    part.operand.rows = rows;
    return part;
  }
};

template <class T>
class Blocks {
  using V = typename GpuType<T>::Value;

 public:
  Blocks(const Factors<T>& factors, Workspace& workspace) : f_(factors), workspace_(workspace) {}

  Part reflectors(int first, int width) const {
    return {f_.a, first, first, f_.a.rows - first, width};
  }
  Part triangle(int first, int width) const { return {f_.triangles, 0, first, width, width}; }

  void makeTriangle(int first, int width) const {
    multiply(reflectors(first, width).adjoint(), reflectors(first, width), triangle(first, width),
             false);
    launchWithShared(finishTriangle<T>, f_.count, width, sizeof(V) * width * width, f_, first,
                     width);
  }

  // c -= v t v^H c, where c is zero below its first `rows`.
  void apply(const Part& v, const Part& t, const Part& c, int rows) const {
    const auto width = static_cast<int>(v.operand.cols);
    const auto cols = static_cast<int>(c.operand.cols);
    if (cols == 0) return;
    const Workspace::Reuse reuse(workspace_);
    const Part inner(Stack<V>(f_.count, width, cols, workspace_), 0, 0, width, cols);
    const Part outer(Stack<V>(f_.count, width, cols, workspace_), 0, 0, width, cols);
    multiply(v.top(rows).adjoint(), c.top(rows), inner, false);
    multiply(t, inner, outer, false);
    multiply(v, outer, c, true);
  }

  // Applies some reflectors' adjoint to the columns after them, up to `end`.
  void update(int first, int width, const Part& t, int end) const {
    const int rows = f_.a.rows - first;
    apply(reflectors(first, width), t.adjoint(),
          {f_.a, first, first + width, rows, end - first - width}, rows);
  }

  void factorBlock(int begin, int end) const {
    const Workspace::Reuse reuse(workspace_);
    const Stack<V> t(f_.count, kPanel, kPanel, workspace_);
    for (int first = begin, width = 0; first < end; first += width) {
      const int rows = f_.a.rows - first;
      const auto bytes = [&](int cols) {
        return sizeof(V) * (size_t{kPanel} * (kPanel + 1) + static_cast<size_t>(rows | 1) * cols);
      };
      const bool shared = bytes(kPanel / 2) <= maxSharedBytes();
      width =
          std::min(end - first, shared && bytes(kPanel) > maxSharedBytes() ? kPanel / 2 : kPanel);
      const int lanes = lanesFor(rows, width);
      launchWithShared(shared ? factorPanel<T, true> : factorPanel<T, false>, f_.count,
                       threadsFor(width, lanes), bytes(shared ? width : 0), f_, t, first, width,
                       lanes);
      update(first, width, {t, 0, 0, width, width}, end);
    }
  }

 private:
  void multiply(const Part& a, const Part& b, const Part& c, bool subtract) const {
    MulProblem product{DataType<T>::value,
                       {a.operand, b.operand, c.operand},
                       {},
                       subtract ? -1 : 1,
                       subtract ? 1 : 0};
    for (MulOperand& operand : product.operands) operand.conj = operand.conj && kIsComplex<T>;
    appendLoop(product.batch,
               {static_cast<size_t>(f_.count), {a.itemStride, b.itemStride, c.itemStride}});
    const Workspace::Reuse reuse(workspace_);
    MulOp::gpu(product, workspace_);
  }

  const Factors<T>& f_;
  Workspace& workspace_;
};

}  // namespace

template <class T>
void BlockedQr<T>::factor(Factors<T>& factors, bool forQ, Workspace& workspace) {
  const int k = factors.k();
  factors.triangles = {factors.count, std::min(k, kBlock), k, workspace};
  const Blocks<T> blocks(factors, workspace);
  for (int first = 0; first < k; first += kBlock) {
    const int width = std::min(kBlock, k - first);
    blocks.factorBlock(first, first + width);
    if (forQ || first + width < factors.a.cols) blocks.makeTriangle(first, width);
    blocks.update(first, width, blocks.triangle(first, width), factors.a.cols);
  }
}

template <class T>
void BlockedQr<T>::adopt(Factors<T>& factors, Workspace& workspace) {
  const int k = factors.k();
  factors.triangles = {factors.count, std::min(k, kBlock), k, workspace};
  for (int first = 0; first < k; first += kBlock)
    Blocks<T>(factors, workspace).makeTriangle(first, std::min(kBlock, k - first));
}

template <class T>
void BlockedQr<T>::multiply(const Factors<T>& factors, const Stack<V>& q, bool diagonal,
                            Workspace& workspace) {
  const int k = factors.k();
  const Blocks<T> blocks(factors, workspace);
  for (int first = (k - 1) / kBlock * kBlock; first >= 0; first -= kBlock) {
    const int width = std::min(kBlock, k - first);
    const int left = diagonal ? first : 0;
    blocks.apply(blocks.reflectors(first, width), blocks.triangle(first, width),
                 {q, first, left, q.rows - first, k - left},
                 first + width == k ? width : q.rows - first);
  }
}

template struct BlockedQr<float>;
template struct BlockedQr<double>;
template struct BlockedQr<complex64>;
template struct BlockedQr<complex128>;

}  // namespace paddle
