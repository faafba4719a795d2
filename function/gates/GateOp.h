// The single quantum gates, applied in place to a state vector.
#pragma once

#include <array>

#include "paddle/function/Schema.h"
#include "paddle/function/gates/States.h"
#include "paddle/math/Workspace.h"

namespace paddle {

constexpr int kMaxGateTargets = 6;
constexpr int kMaxGateRows = 1 << kMaxGateTargets;

enum class GateKind { kMatrix, kX, kY, kZ, kZPow, kFsim, kSwap };

/// One of the registry's gate functions.
struct GateType {
  const char* name;
  GateKind kind;
  int minTargets;
  int maxTargets;
  const char* help;
  /// What the input holds. Null for a gate without one.
  const char* numbersHelp;

  /// The numbers that it takes with this many targets.
  size_t numberCount(int targets) const;
};

/// The gate's numbers as a list, wherever they lie.
struct GateNumbers {
  const void* data = nullptr;
  bool onGpu = false;
  int cols = 1;
  int64_t rowStride = 0;
  int64_t colStride = 0;

  int64_t offset(int index) const { return index / cols * rowStride + index % cols * colStride; }
};

struct GateProblem : States {
  GateKind kind = GateKind::kMatrix;
  int targetCount = 0;
  /// Bit j of the matrix's index is bit `targets[j]` of the amplitude's, whatever the convention.
  std::array<int, kMaxGateTargets> targets{};
  uint64_t controlMask = 0;
  GateNumbers numbers;
};

class GateOp {
 public:
  explicit GateOp(const GateType& type);

  const FunctionSchema& schema() const { return *schema_; }
  void configure(const FuncConfig& config);
  GateProblem validate(const BufferArgs& inputs, const BufferArgs& outputs) const;

  static size_t ops(const GateProblem& problem);
  static void reference(const GateProblem& problem);
  static void cpu(const GateProblem& problem, Workspace& workspace);
  static void gpu(const GateProblem& problem, Workspace& workspace);
  static std::vector<Case> cases(const GateType& type);

 private:
  GateNumbers checkedNumbers(const BufferArg& numbers, const BufferArg& state) const;

  GateType type_;
  std::shared_ptr<const FunctionSchema> schema_;
  std::vector<int64_t> targets_;
  std::vector<int64_t> controls_;
  bool bigEndian_ = false;
};

}  // namespace paddle
