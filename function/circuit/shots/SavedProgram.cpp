// A Program in a saved call, as far as RunShots reads it. Kinds are written by name, so the types
// are free to change.
#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "paddle/function/SavedType.h"
#include "paddle/function/circuit/FormulaEvaluation.h"
#include "paddle/function/circuit/Program.h"
#include "paddle/function/circuit/ops/SavedCircuit.h"
#include "paddle/math/base/Fail.h"

namespace paddle {
namespace {

using nlohmann::json;

// In the order of their enums.
constexpr std::array kInstructions = {"gates", "measure",    "reset", "assign", "misread",
                                      "fail",  "jumpUnless", "jump",  "loop"};
static_assert(kInstructions.size() == Instruction::kLoop + 1);
constexpr std::array kOperations = {
    "number",        "parameter",    "bits",      "load",     "not",       "invert",
    "resize",        "extendSign",   "countOnes", "toReal",   "toInteger", "toSingle",
    "floor",         "realFunction", "join",      "or",       "and",       "bitOr",
    "bitXor",        "bitAnd",       "equal",     "less",     "shiftLeft", "shiftRight",
    "add",           "subtract",     "multiply",  "divide",   "modulo",    "power",
    "realOperation", "realModulo",   "realLess",  "realEqual"};
static_assert(kOperations.size() == FormulaOp::kRealEqual + 1);

template <class Kind, class Names>
Kind kindNamed(const Names& names, const json& name) {
  const auto found = std::find(names.begin(), names.end(), name.get<std::string>());
  if (found == names.end()) fail("a program has the unknown operation {}", name.dump());
  return static_cast<Kind>(found - names.begin());
}

bool isOfAngles(FormulaOp::Kind kind) {
  return kind == FormulaOp::kRealFunction || kind == FormulaOp::kRealOperation;
}

json saveFormula(const Formula& formula) {
  json saved = json::array();
  for (const FormulaOp& op : formula.ops()) {
    const json value = isOfAngles(op.kind)
                           ? json(nameOfAngleOp(static_cast<AngleOp::Kind>(op.value)))
                           : json(op.value);
    saved.push_back(json::array({kOperations[op.kind], op.size, value, op.span}));
  }
  return saved;
}

json saveInstructions(const std::vector<Instruction>& list) {
  json saved = json::array();
  for (const Instruction& step : list) {
    saved.push_back(json::array(
        {kInstructions[step.kind], step.operand, step.qubit, step.target, step.inverted}));
  }
  return saved;
}

json save(const ConfigValue& value) {
  const std::optional<Program> program = value.as<Program>();
  if (!program) return nullptr;
  json saved{{"qubits", program->qubits},
             {"memory", program->memory},
             {"messages", program->messages},
             {"instructions", saveInstructions(program->instructions)},
             {"final", saveInstructions(program->finalMeasurements)}};
  for (const char* list : {"circuits", "conditions", "assignments", "misreads"})
    saved[list] = json::array();
  for (const Circuit& circuit : program->circuits)
    saved["circuits"].push_back(saveCircuit(circuit));
  for (const Formula& formula : program->conditions)
    saved["conditions"].push_back(saveFormula(formula));
  for (const Assignment& each : program->assignments) {
    saved["assignments"].push_back(
        json::array({each.first, each.span, saveFormula(each.offset), saveFormula(each.value)}));
  }
  for (const Misread& each : program->misreads)
    saved["misreads"].push_back(json::array({json(each.bits), json(each.probabilities)}));
  return saved;
}

class Loader {
 public:
  Program load(const json& saved, int format) {
    own_.qubits = saved.at("qubits");
    own_.memory = saved.at("memory").get<BitWords>();
    own_.messages = saved.at("messages");
    own_.circuits.clear();
    for (const json& circuit : saved.at("circuits")) {
      own_.circuits.push_back(loadCircuit(circuit, format));
      require(own_.circuits.back().qubits() == own_.qubits);
    }
    for (const json& condition : saved.at("conditions"))
      own_.conditions.push_back(formula(condition));
    for (const json& each : saved.at("assignments")) {
      own_.assignments.push_back(
          {each.at(0), each.at(1), formula(each.at(2)), formula(each.at(3))});
      requireBits(each[0], each[1]);
    }
    for (const json& each : saved.at("misreads")) {
      const Misread& misread = own_.misreads.emplace_back(Misread{each.at(0), each.at(1)});
      for (const size_t place : misread.bits) requireBits(place, 1);
      require(misread.bits.size() < 16 &&
              misread.probabilities.size() == size_t{1} << 2 * misread.bits.size());
    }
    own_.instructions = instructions(saved.at("instructions"), false);
    own_.finalMeasurements = instructions(saved.at("final"), true);
    own_.dynamic = own_.noisy = true;
    return std::move(own_);
  }

 private:
  static void require(bool holds) {
    if (!holds) fail("a program refers to something that it does not have");
  }

  void requireBits(size_t first, size_t size) const {
    require(liesWithin(first, size, 64 * own_.memory.size()));
  }

  Formula formula(const json& saved) const {
    std::vector<FormulaOp> ops;
    for (const json& op : saved) {
      const auto kind = kindNamed<FormulaOp::Kind>(kOperations, op.at(0));
      const uint64_t value = isOfAngles(kind) ? static_cast<uint64_t>(angleOpNamed(op.at(2)))
                                              : op.at(2).get<uint64_t>();
      ops.push_back({kind, op.at(1), value, op.at(3)});
      if (kind == FormulaOp::kBits) requireBits(value, ops.back().size);
      if (kind == FormulaOp::kLoad) requireBits(value, ops.back().span);
    }
    return Formula::fromOps(ops);
  }

  std::vector<Instruction> instructions(const json& saved, bool areFinal) const {
    const size_t messages = own_.messages.size();
    const std::array<size_t, kInstructions.size()> operands = {own_.circuits.size(),
                                                               64 * own_.memory.size(),
                                                               1,
                                                               own_.assignments.size(),
                                                               own_.misreads.size(),
                                                               messages,
                                                               own_.conditions.size(),
                                                               1,
                                                               messages};
    std::vector<Instruction> list;
    for (const json& each : saved) {
      const Instruction step{kindNamed<Instruction::Kind>(kInstructions, each.at(0)), each.at(1),
                             each.at(2), each.at(3), each.at(4)};
      const bool jumps = step.kind == Instruction::kJump || step.kind == Instruction::kJumpUnless;
      const bool mayBeFinal = step.kind == Instruction::kMeasure ||
                              step.kind == Instruction::kAssign ||
                              step.kind == Instruction::kMisread;
      require(step.operand < operands[step.kind] && step.qubit >= 0 &&
              step.qubit < std::max(own_.qubits, 1) && step.target <= saved.size() &&
              (!jumps || step.target > list.size()) && (!areFinal || mayBeFinal));
      list.push_back(step);
    }
    return list;
  }

  Program own_;
};

void load(const json& saved, int format, const std::string& key, FuncConfig& config) {
  config.set(key, Loader().load(saved, format));
}

}  // namespace

SavedType savedProgram() { return {"program", save, load}; }

}  // namespace paddle
