#include "paddle/function/gates/GateOp.h"

#include <fmt/ranges.h>

#include <set>

#include "paddle/function/Twins.h"
#include "paddle/function/gates/GateRows.h"
#include "paddle/math/base/Fail.h"

namespace paddle {
namespace {

constexpr std::array<GateType, 8> kGateTypes = {{
    {"ApplyGate", GateKind::kMatrix, 1, kMaxGateTargets, "Applies any matrix to 1 to 6 targets.",
     "the matrix for k targets: (2^k, 2^k), or its rows in one vector"},
    {"ApplyTwoQubitGate", GateKind::kMatrix, 2, 2, "Applies any matrix to two targets.",
     "the matrix: (4, 4), or its rows in one vector"},
    {"ApplyX", GateKind::kX, 1, 1, "Pauli X. With controls it is CNOT or Toffoli.", nullptr},
    {"ApplyY", GateKind::kY, 1, 1, "Pauli Y.", nullptr},
    {"ApplyZ", GateKind::kZ, 1, 1, "Pauli Z.", nullptr},
    {"ApplyZPow", GateKind::kZPow, 1, 1, "Multiplies by a factor where the target is 1.",
     "one number: the factor e^(i theta), not the angle"},
    {"ApplyFsim", GateKind::kFsim, 2, 2,
     "The two-qubit matrix with the diagonal blocks 1, [[g0, g1], [g2, g3]] and g4.",
     "the five numbers g0 to g4"},
    {"ApplySwap", GateKind::kSwap, 2, 2, "Exchanges two qubits.", nullptr},
}};

std::string targetRange(const GateType& type) {
  if (type.minTargets == type.maxTargets) return type.minTargets == 1 ? "1 qubit" : "2 qubits";
  return fmt::format("{} to {} qubits", type.minTargets, type.maxTargets);
}

FunctionSchema makeSchema(const GateType& type) {
  const std::vector<ValueType> types = {VALUE_TYPE_COMPLEX64, VALUE_TYPE_COMPLEX128};
  FunctionSchema schema;
  schema.help = type.help;
  schema.keys = {
      {"targets", KeyType::kIntegerList, "", targetRange(type)},
      {"controls", KeyType::kIntegerList, "none", "the gate acts only where all of these are 1"},
      {"bigEndian", KeyType::kBool, "false",
       "qubit 0 and the first target are the high bits, as in Qibo, not the low ones, as in "
       "Qiskit"}};
  if (type.numbersHelp != nullptr) {
    schema.inputs = {{"gate", types, type.numbersHelp, ArgSchema::kMayBeOnHost}};
  }
  schema.outputs = {{"state", types, "(..., 2^n)", ArgSchema::kInPlace}};
  schema.cases = [type] { return GateOp::cases(type); };
  schema.crossCheck.mixesRows = true;
  return schema;
}

std::string keysText(const std::vector<int64_t>& targets, const std::vector<int64_t>& controls) {
  return fmt::format("targets=[{}] and controls=[{}]", fmt::join(targets, ", "),
                     fmt::join(controls, ", "));
}

}  // namespace

size_t GateType::numberCount(int targets) const {
  if (kind == GateKind::kMatrix) return size_t{1} << (2 * targets);
  return kind == GateKind::kFsim ? 5 : kind == GateKind::kZPow ? 1 : 0;
}

GateOp::GateOp(const GateType& type)
    : type_(type), schema_(std::make_shared<FunctionSchema>(makeSchema(type))) {}

void GateOp::configure(const FuncConfig& config) {
  auto targets = config.get<std::vector<int64_t>>("targets");
  auto controls = config.find<std::vector<int64_t>>("controls").value_or(std::vector<int64_t>());
  const auto count = static_cast<int64_t>(targets.size());
  if (count < type_.minTargets || count > type_.maxTargets) {
    fail("the key targets must name {}, but is [{}]", targetRange(type_), fmt::join(targets, ", "));
  }
  std::set<int64_t> seen;
  for (const std::vector<int64_t>* qubits : {&targets, &controls}) {
    for (const int64_t qubit : *qubits) {
      if (qubit >= 0 && seen.insert(qubit).second) continue;
      fail("qubit {} is {} in {}", qubit, qubit < 0 ? "out of range" : "repeated",
           keysText(targets, controls));
    }
  }
  targets_ = std::move(targets);
  controls_ = std::move(controls);
  bigEndian_ = config.find<bool>("bigEndian").value_or(false);
}

GateNumbers GateOp::checkedNumbers(const BufferArg& numbers, const BufferArg& state) const {
  if (numbers.valueType() != state.valueType()) {
    fail("input gate is {} and output state is {}, but their value types must be equal",
         numbers.toString(), state.toString());
  }
  const TensorShape& shape = numbers.shape();
  const size_t count = type_.numberCount(static_cast<int>(targets_.size()));
  const bool square = shape.ndims() == 2 && shape[0] == shape[1];
  if (shape.getElements() != count || (shape.ndims() > 1 && !square)) {
    fail("input gate is {}, but targets=[{}] need {} numbers; it must be {}", numbers.toString(),
         fmt::join(targets_, ", "), count, type_.numbersHelp);
  }
  const Strides& strides = numbers.array().strides();
  return {numbers.data(), numbers.array().place().isGpu(),
          static_cast<int>(square ? shape[1] : count), square ? strides[0] : 0,
          strides.empty() ? 0 : strides.back()};
}

GateProblem GateOp::validate(const BufferArgs& inputs, const BufferArgs& outputs) const {
  const BufferArg& state = outputs[0];
  GateProblem problem{statesOf(state, "output"), type_.kind};
  const auto bitOf = [&](int64_t qubit) {
    if (qubit >= problem.qubits) {
      fail("qubit {} is out of range in {}: output state is {}, which has {} qubits", qubit,
           keysText(targets_, controls_), state.toString(), problem.qubits);
    }
    return static_cast<int>(bigEndian_ ? problem.qubits - 1 - qubit : qubit);
  };
  problem.targetCount = static_cast<int>(targets_.size());
  for (int j = 0; j < problem.targetCount; ++j) {
    problem.targets[bigEndian_ ? problem.targetCount - 1 - j : j] = bitOf(targets_[j]);
  }
  for (const int64_t control : controls_) problem.controlMask |= uint64_t{1} << bitOf(control);
  if (type_.numbersHelp != nullptr) problem.numbers = checkedNumbers(inputs[0], state);
  return problem;
}

size_t GateOp::ops(const GateProblem& problem) {
  const GateRows rows(problem);
  size_t entries = 0;
  for (int at = 0; at < rows.count * rows.count && !rows.onlyMoves(); ++at) {
    if (rows.numberIndex(at / rows.count, at % rows.count) >= 0) ++entries;
  }
  return 8 * entries * rows.groups * loopCount(problem.batch);
}

void addGateOps(FunctionTable& table) {
  for (const GateType& type : kGateTypes) addTwins(table, type.name, GateOp(type));
}

}  // namespace paddle
