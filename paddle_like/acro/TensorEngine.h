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
  using Tensors = std::vector<Tensor*>;

  TensorEngine() : TensorEngine("CPUInterpreted") {}
  TensorEngine(const char* executor) : TensorEngine(std::string(executor)) {}
  TensorEngine(const std::string& executor);
  ~TensorEngine();
  TensorEngine(TensorEngine&&) noexcept;
  TensorEngine& operator=(TensorEngine&&) noexcept;

  /// "CPUInterpreted" or "Cuda".
  void SetExecutorType(const std::string& executor);
  std::string GetExecType() const;
  static bool IsGPUAvailable() { return isCudaReady(); }
  /// Drops the engine's plans and scratch memory.
  void Clear();

  void operator()(const std::string& statement, Tensor* out, const Tensors& inputs);
  template <class... Inputs>
  void operator()(const std::string& statement, Tensor& out, Inputs&... inputs) {
    (*this)(statement, &out, Tensors{&inputs...});
  }

  /// The generated source, or on the CPU "Interpreted" and a newline.
  std::string GetImplementation(const std::string& statement, Tensor* out, const Tensors& inputs);
  template <class... Inputs>
  std::string GetImplementation(const std::string& statement, Tensor& out, Inputs&... inputs) {
    return GetImplementation(statement, &out, Tensors{&inputs...});
  }

  /// Statements in between are checked at once, and run at the end as one call of Contract.
  void BeginMultiKernelLaunch();
  void EndMultiKernelLaunch();

  void BatchMatrixInverse(Tensor& inverse, Tensor& a);
  void BatchMatrixDet(Tensor& det, Tensor& a);
  void BatchMatrixInvDet(Tensor& inverse, Tensor& det, Tensor& a);
  /// out[i] = in[map[i]].
  void FlatIndexedScatter(Tensor& out, Tensor& in, IndexMapping& map);
  /// out[d] is the sum of the in[i] with map[i] = d.
  void FlatIndexedSumGather(Tensor& out, Tensor& in, IndexMapping& map);

 private:
  class Executor;

  std::unique_ptr<Executor> executor_;
};

}  // namespace acro
