// Makes the -REF, -CPU and -GPU functions of a built-in from one class. That class has:
//
//   const FunctionSchema& schema() const;
//   void configure(const FuncConfig&);            keeps the old settings if it throws
//   Problem validate(inputs, outputs) const;      the one validation; it needs no data
//   static size_t ops(const Problem&);
//   static void reference(const Problem&);        the back ends, which check nothing
//   static void cpu(const Problem&, Workspace&);
//   static void gpu(const Problem&, Workspace&);  defined only in a build with CUDA
#pragma once

#include "paddle/function/Builtins.h"
#include "paddle/math/Workspace.h"
#include "paddle/math/base/Machine.h"

namespace paddle {

enum class Backend { kReference, kCpu, kGpu };

template <class Op>
class TwinFunction final : public FunctionBase {
 public:
  TwinFunction(Op op, Backend backend)
      : op_(std::move(op)),
        backend_(backend),
        workspace_(backend == Backend::kGpu ? DEVICE_TYPE_GPU : DEVICE_TYPE_CPU) {}

  const FunctionSchema* schema() const override { return &op_.schema(); }

  void init(const FuncConfig& config) override { op_.configure(config); }

  void check(const BufferArgs& inputs, const BufferArgs& outputs) override {
    op_.validate(inputs, outputs);
  }

  bool checksInCalc() const override { return true; }

  void releaseMemory() override { workspace_.release(); }

  size_t ops(const BufferArgs& inputs, const BufferArgs& outputs) override {
    return Op::ops(op_.validate(inputs, outputs));
  }

  void calc(const BufferArgs& inputs, const BufferArgs& outputs) override {
    const auto problem = op_.validate(inputs, outputs);
    workspace_.run([&] {
      if (backend_ == Backend::kReference) return Op::reference(problem);
      if (backend_ == Backend::kCpu) return Op::cpu(problem, workspace_);
      if constexpr (PADDLE_LIKE_HAS_CUDA) {
        Op::gpu(problem, workspace_);
      } else {
        requireGpu();
      }
    });
  }

 private:
  Op op_;
  Backend backend_;
  Workspace workspace_;
};

template <class Op>
void addTwins(FunctionTable& table, const std::string& type, const Op& op) {
  table[type + "-REF"] = [op] { return new TwinFunction<Op>(op, Backend::kReference); };
  table[type + "-CPU"] = [op] { return new TwinFunction<Op>(op, Backend::kCpu); };
  table[type + "-GPU"] = [op] { return new TwinFunction<Op>(op, Backend::kGpu); };
}

}  // namespace paddle
