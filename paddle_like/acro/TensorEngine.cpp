#include "paddle_like/acro/TensorEngine.h"

#include <algorithm>
#include <utility>

#include "paddle/function/contract/ContractOp.h"
#include "paddle/math/Overlap.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/Machine.h"
#include "paddle_like/acro/StatementQueue.h"

namespace acro {

using paddle::Array;
using paddle::BufferArgs;
using paddle::fail;
using paddle::FuncConfig;

class TensorEngine::Executor {
 public:
  struct Call {
    paddle::contract::Statement statement;
    StatementQueue::Operand out;
    std::vector<StatementQueue::Operand> operands;
    BufferArgs inputs;
    BufferArgs outputs;
  };

  bool onGpu = false;
  bool queueing = false;
  StatementQueue queue;
  std::map<std::string, std::unique_ptr<paddle::FunctionBase>> functions;

  paddle::FunctionBase& function(const std::string& type) {
    const std::string name = type + (onGpu ? "-GPU" : "-CPU");
    auto& made = functions[name];
    if (!made) made = paddle::FunctionBase::funcRegistrar_.createByType(name);
    return *made;
  }

  void flush(bool isLast) { std::exchange(queue, {}).run(function("Contract"), isLast); }

  template <class Movable>
  void move(Movable& data) const {
    onGpu ? data.MoveToGPU() : data.MoveFromGPU();
  }

  Array shaped(const Tensor& tensor) const {
    std::vector<size_t> dims(tensor.GetRank());
    for (int dim = 0; dim < tensor.GetRank(); ++dim) dims[dim] = tensor.GetDim(dim);
    return tensor.array(onGpu).reshape(paddle::TensorShape(dims));
  }

  StatementQueue::Operand operandOf(Tensor* tensor) const {
    if (tensor == nullptr) fail("a tensor is null");
    move(*tensor);
    return {shaped(*tensor), onGpu ? tensor->shared().deviceOwner : tensor->shared().hostOwner,
            tensor->IsScratch()};
  }

  // Leaves Contract configured for the statement.
  Call prepare(const std::string& text, Tensor* out, const Tensors& inputs) {
    if (text.find(';') != std::string::npos)
      fail("{:?} has a ;, but a call takes one statement", text);
    Call call{paddle::contract::parseAcrotensor(text).statements[0], operandOf(out)};
    call.outputs.addArg(call.out.array, paddle::ASSIGN_TO);
    for (Tensor* input : inputs)
      call.inputs.addArg(call.operands.emplace_back(operandOf(input)).array);
    function("Contract").init(FuncConfig().set("expr", text));
    return call;
  }

  // Runs a function that overwrites `results`, and takes `data` before any index vectors.
  void assign(const std::string& type, const Tensors& results, Tensor& data,
              const std::vector<IndexVector*>& indices) {
    flush(false);
    move(data);
    const auto viewOf = [&](const Tensor& tensor) {
      return indices.empty() ? shaped(tensor) : tensor.array(onGpu);
    };
    Array source = viewOf(data);
    BufferArgs outputs;
    for (Tensor* result : results) {
      // A slice shares its state with elements that this call does not write.
      if (result->shared().size > static_cast<size_t>(result->GetSize())) move(*result);
      if (onGpu && !result->IsMappedToGPU()) result->MapToGPU();
      outputs.addArg(viewOf(*result), paddle::ASSIGN_TO);
      if (paddle::overlaps(source, viewOf(*result))) source = source.to(source.place());
    }
    BufferArgs inputs = paddle::argsOf({source});
    for (const IndexVector* vector : indices) inputs.addArg(vector->array(onGpu));
    function(type).calc(inputs, outputs);
    for (Tensor* result : results) onGpu ? result->SwitchToGPU() : result->SwitchFromGPU();
  }
};

namespace {

void checkSizes(const char* call, const Tensor& range, const Tensor& domain,
                const IndexMapping& map) {
  if (range.GetSize() == map.GetRangeSize() && domain.GetSize() == map.GetDomainSize()) return;
  fail(
      "{}: the mapping's range has {} elements and its domain {}, but their tensors have {} and {}",
      call, map.GetRangeSize(), map.GetDomainSize(), range.GetSize(), domain.GetSize());
}

}  // namespace

TensorEngine::TensorEngine(const std::string& executor) : executor_(std::make_unique<Executor>()) {
  SetExecutorType(executor);
}
TensorEngine::~TensorEngine() = default;
TensorEngine::TensorEngine(TensorEngine&&) noexcept = default;
TensorEngine& TensorEngine::operator=(TensorEngine&&) noexcept = default;

void TensorEngine::SetExecutorType(const std::string& executor) {
  if (executor != "CPUInterpreted" && executor != "Cuda")
    fail("unknown executor {:?}; there are CPUInterpreted and Cuda", executor);
  if (executor == "Cuda") paddle::requireGpu();
  executor_->flush(false);
  executor_->onGpu = executor == "Cuda";
}

std::string TensorEngine::GetExecType() const {
  return executor_->onGpu ? "Cuda" : "CPUInterpreted";
}

void TensorEngine::Clear() { executor_->functions.clear(); }

void TensorEngine::operator()(const std::string& statement, Tensor* out, const Tensors& inputs) {
  const Executor::Call call = executor_->prepare(statement, out, inputs);
  paddle::FunctionBase& contract = executor_->function("Contract");
  if (!executor_->queueing) return contract.calc(call.inputs, call.outputs);
  contract.check(call.inputs, call.outputs);
  if (executor_->queue.size() == paddle::contract::kMaxStatements) executor_->flush(false);
  executor_->queue.add(call.statement, call.out, call.operands);
}

std::string TensorEngine::GetImplementation(const std::string& statement, Tensor* out,
                                            const Tensors& inputs) {
  if (executor_->queueing) fail("GetImplementation cannot be called inside a multi-kernel launch");
  const Executor::Call call = executor_->prepare(statement, out, inputs);
  executor_->function("Contract").check(call.inputs, call.outputs);
  return executor_->onGpu ? paddle::contractSource(FuncConfig().set("expr", statement), call.inputs,
                                                   call.outputs)
                          : "Interpreted\n";
}

void TensorEngine::BeginMultiKernelLaunch() {
  if (std::exchange(executor_->queueing, true)) fail("a multi-kernel launch has begun already");
}

void TensorEngine::EndMultiKernelLaunch() {
  if (!std::exchange(executor_->queueing, false)) fail("no multi-kernel launch has begun");
  executor_->flush(true);
}

void TensorEngine::BatchMatrixInverse(Tensor& inverse, Tensor& a) {
  executor_->assign("BatchMatrixInverse", {&inverse}, a, {});
}

void TensorEngine::BatchMatrixDet(Tensor& det, Tensor& a) {
  executor_->assign("BatchMatrixDet", {&det}, a, {});
}

void TensorEngine::BatchMatrixInvDet(Tensor& inverse, Tensor& det, Tensor& a) {
  executor_->assign("BatchMatrixInvDet", {&inverse, &det}, a, {});
}

void TensorEngine::FlatIndexedScatter(Tensor& out, Tensor& in, IndexMapping& map) {
  checkSizes("FlatIndexedScatter", out, in, map);
  if (!map.IsOnGPU()) map.checkEntries(map.GetMap().GetData());
  executor_->move(map);
  executor_->assign("FlatIndexedScatter", {&out}, in, {&map.GetMap()});
}

void TensorEngine::FlatIndexedSumGather(Tensor& out, Tensor& in, IndexMapping& map) {
  checkSizes("FlatIndexedSumGather", in, out, map);
  if (!map.IsInverseComputed()) map.ComputeInverse();
  executor_->move(map);
  executor_->assign("FlatIndexedSumGather", {&out}, in,
                    {&map.GetInvMap(), &map.GetInvMapOffsets()});
}

}  // namespace acro
