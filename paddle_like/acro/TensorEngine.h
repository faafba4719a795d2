// Acrotensor's engine, which runs contractions and batched operations on tensors.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "paddle_like/acro/IndexMapping.h"
#include "paddle_like/acro/Tensor.h"

namespace acro {

/// Runs statements such as "S_i_j = A_n_i_j B_n", whose tensors bind by position. Each call first
/// moves its tensors to the engine's side, and leaves them there.
class TensorEngine {
 public:
  /// A statement's inputs, in order.
  using Tensors = std::vector<Tensor*>;

  /// An engine for the CPU.
  TensorEngine() : TensorEngine("CPUInterpreted") {}
  /// An engine with this executor, as SetExecutorType() takes it.
  ///@{
  TensorEngine(const char* executor) : TensorEngine(std::string(executor)) {}
  TensorEngine(const std::string& executor);
  ///@}

  ~TensorEngine();
  /// Takes over another engine, which must not be used afterwards.
  ///@{
  TensorEngine(TensorEngine&&) noexcept;
  TensorEngine& operator=(TensorEngine&&) noexcept;
  ///@}

  /// Chooses "CPUInterpreted" or "Cuda". Throws for any other, and for "Cuda" without a GPU.
  void SetExecutorType(const std::string& executor);
  /// The executor's name.
  std::string GetExecType() const;
  /// Whether "Cuda" can be chosen.
  static bool IsGPUAvailable() { return isCudaReady(); }
  /// Drops the engine's plans and scratch memory.
  void Clear();

  /// Runs one statement, or inside a multi-kernel launch queues it. Throws if it does not parse, or
  /// the extents do not fit.
  ///@{
  void operator()(const std::string& statement, Tensor* out, const Tensors& inputs);
  template <class... Inputs>
  void operator()(const std::string& statement, Tensor& out, Inputs&... inputs) {
    (*this)(statement, &out, Tensors{&inputs...});
  }
  ///@}

  /// A statement's generated source, or on the CPU "Interpreted" and a newline. Throws inside a
  /// multi-kernel launch.
  ///@{
  std::string GetImplementation(const std::string& statement, Tensor* out, const Tensors& inputs);
  template <class... Inputs>
  std::string GetImplementation(const std::string& statement, Tensor& out, Inputs&... inputs) {
    return GetImplementation(statement, &out, Tensors{&inputs...});
  }
  ///@}

  /// Statements in between are checked at once, and run at the end as one call of Contract.
  ///@{
  void BeginMultiKernelLaunch();
  void EndMultiKernelLaunch();
  ///@}

  /// Inverts each of the small square matrices in the last two dimensions of `a`.
  void BatchMatrixInverse(Tensor& inverse, Tensor& a);
  /// The determinant of each.
  void BatchMatrixDet(Tensor& det, Tensor& a);
  /// The inverse and the determinant of each, in one pass.
  void BatchMatrixInvDet(Tensor& inverse, Tensor& det, Tensor& a);
  /// Sets `out[i] = in[map[i]]`, over the flat elements.
  void FlatIndexedScatter(Tensor& out, Tensor& in, IndexMapping& map);
  /// Sets `out[d]` to the sum of the `in[i]` with `map[i] = d`. It computes the map's inverse if
  /// there is none.
  void FlatIndexedSumGather(Tensor& out, Tensor& in, IndexMapping& map);

 private:
  class Executor;

  std::unique_ptr<Executor> executor_;
};

}  // namespace acro
