#include "paddle/function/mul/MulOp.h"
#include "paddle/function/qr/Panel.cuh"

namespace paddle {
namespace {

// Turns the inner products of one block's reflectors into its T.
template <class T>
__global__ void finishTriangle(const Factors<T> f, int first, int width) {
  using V = typename GpuType<T>::Value;
  V* const square = sharedValues<V>();
  const int i = static_cast<int>(threadIdx.x) % kQrBlock;
  const auto forColumns = [&](const auto& visit) {
#pragma unroll 4
    for (int j = static_cast<int>(threadIdx.x) / kQrBlock; j < width && i < width; j += 4)
      visit(square[i + j * width], f.triangles(blockIdx.x, i, first + j), j);
  };
  forColumns([&](V& own, const V& stored, int j) {
    own = i == j ? f.tau(blockIdx.x, first + j, 0) : stored;
  });
  __syncthreads();
  formTriangle(square, width);
  __syncthreads();
  forColumns([&](const V& own, V& stored, int j) { stored = i <= j ? own : V{}; });
}

// Takes some columns from LAPACK's packed form to whole reflectors.
template <class T>
__global__ void unpack(const Factors<T> f, int first, int end) {
  using V = typename GpuType<T>::Value;
  for (int j = first + static_cast<int>(threadIdx.x) / kWarpSize; j < end;
       j += static_cast<int>(blockDim.x) / kWarpSize) {
    for (int i = static_cast<int>(threadIdx.x) % kWarpSize; i <= j; i += kWarpSize) {
      f.upper(blockIdx.x, i, j) = f.a(blockIdx.x, i, j);
      f.a(blockIdx.x, i, j) = V{static_cast<PartOf<T>>(i == j)};
    }
  }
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

  template <class V>
  Part below(int rows) const {
    Part part = *this;
    part.operand.data = static_cast<V*>(operand.data) + rows;
    part.operand.rows -= rows;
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
    multiply(reflectors(first, width).adjoint(), reflectors(first, width), triangle(first, width));
    launchWithShared(finishTriangle<T>, f_.count, 4 * kQrBlock, sizeof(V) * width * width, f_,
                     first, width);
  }

  // c -= v t v^H c, where c counts as zero below its first `rows`.
  void apply(const Part& v, const Part& t, const Part& c, int rows) const {
    const auto width = static_cast<int>(v.operand.cols);
    const auto cols = static_cast<int>(c.operand.cols);
    if (cols == 0) return;
    const Workspace::Reuse reuse(workspace_);
    const Part inner(Stack<V>(f_.count, width, cols, workspace_), 0, 0, width, cols);
    const Part outer(Stack<V>(f_.count, width, cols, workspace_), 0, 0, width, cols);
    multiply(v.top(rows).adjoint(), c.top(rows), inner);
    multiply(t, inner, outer);
    multiply(v.top(rows), outer, c.top(rows), -1, 1);
    multiply(v.below<V>(rows), outer, c.below<V>(rows), -1, 0);
  }

  // Applies some reflectors' adjoint to the columns after them, up to `end`.
  void update(int first, int width, const Part& t, int end) const {
    const int rows = f_.a.rows - first;
    apply(reflectors(first, width), t.adjoint(),
          {f_.a, first, first + width, rows, end - first - width}, rows);
  }

  void factorBlock(int begin, int end) const {
    const Workspace::Reuse reuse(workspace_);
    if (factorAtOnce(begin, end)) return;
    const Stack<V> t(f_.count, kPanel, kPanel, workspace_);
    for (int first = begin, width = 0; first < end; first += width) {
      width = factorPanel(Panel<T>{f_, t, first, std::min(end - first, kPanel)});
      update(first, width, {t, 0, 0, width, width}, end);
    }
  }

 private:
  bool factorAtOnce(int begin, int end) const {
    const auto count = static_cast<size_t>(f_.count);
    const auto operandOf = [&](const Part& part) {
      const MulOperand& own = part.operand;
      QrOperand operand{own.data, static_cast<int64_t>(own.rows), static_cast<int64_t>(own.cols),
                        own.rowStride, own.colStride};
      appendLoop(operand.batch, {count, {part.itemStride}});
      return operand;
    };
    const QrOperand block = operandOf(reflectors(begin, end - begin));
    const QrOperand tau = operandOf({f_.tau, begin, 0, end - begin, 1});
    if (!solveInRegisters({QrKind::kGeqrf, DataType<T>::value, count, block, block, {}, tau}, 0,
                          count, workspace_))
      return false;
    launch(unpack<T>, count, 16 * kWarpSize, f_, begin, end);
    return true;
  }

  void multiply(const Part& a, const Part& b, const Part& c, double scale = 1,
                double keep = 0) const {
    if (c.operand.rows == 0) return;
    MulProblem product{DataType<T>::value, {a.operand, b.operand, c.operand}, {}, scale, keep};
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
  factors.triangles = {factors.count, std::min(k, kQrBlock), k, workspace};
  const Blocks<T> blocks(factors, workspace);
  for (int first = 0; first < k; first += kQrBlock) {
    const int width = std::min(kQrBlock, k - first);
    blocks.factorBlock(first, first + width);
    if (forQ || first + width < factors.a.cols) blocks.makeTriangle(first, width);
    blocks.update(first, width, blocks.triangle(first, width), factors.a.cols);
  }
}

template <class T>
void BlockedQr<T>::adopt(Factors<T>& factors, Workspace& workspace) {
  const int k = factors.k();
  factors.triangles = {factors.count, std::min(k, kQrBlock), k, workspace};
  for (int first = 0; first < k; first += kQrBlock)
    Blocks<T>(factors, workspace).makeTriangle(first, std::min(kQrBlock, k - first));
}

template <class T>
void BlockedQr<T>::multiply(const Factors<T>& factors, const Stack<V>& q, bool diagonal,
                            Workspace& workspace) {
  const int k = factors.k();
  const Blocks<T> blocks(factors, workspace);
  for (int first = (k - 1) / kQrBlock * kQrBlock; first >= 0; first -= kQrBlock) {
    const int width = std::min(kQrBlock, k - first);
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
