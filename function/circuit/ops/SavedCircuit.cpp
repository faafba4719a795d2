// A Circuit in a saved call. Kinds of gate and of operation are written by name, so the types are
// free to change.
#include "paddle/function/circuit/ops/SavedCircuit.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "paddle/function/SavedType.h"
#include "paddle/function/circuit/Match.h"
#include "paddle/math/base/Fail.h"

namespace paddle {
namespace {

using nlohmann::json;

struct NamedOp {
  AngleOp::Kind kind;
  const char* name;
};

constexpr NamedOp kAngleOps[] = {
    {AngleOp::kNumber, "number"},     {AngleOp::kParameter, "parameter"},
    {AngleOp::kNegate, "negate"},     {AngleOp::kSin, "sin"},
    {AngleOp::kCos, "cos"},           {AngleOp::kTan, "tan"},
    {AngleOp::kAsin, "asin"},         {AngleOp::kAcos, "acos"},
    {AngleOp::kAtan, "atan"},         {AngleOp::kExp, "exp"},
    {AngleOp::kLog, "log"},           {AngleOp::kSqrt, "sqrt"},
    {AngleOp::kAbs, "abs"},           {AngleOp::kSign, "sign"},
    {AngleOp::kAdd, "add"},           {AngleOp::kSubtract, "subtract"},
    {AngleOp::kMultiply, "multiply"}, {AngleOp::kDivide, "divide"},
    {AngleOp::kPower, "power"}};
static_assert(std::size(kAngleOps) == AngleOp::kPower + 1, "every operation needs a name");

// In postfix order, such as [["parameter", 0], ["number", "2"], ["divide"]].
json saveAngle(const Angle& angle) {
  json saved = json::array();
  for (const AngleOp& op : angle.isNumber()
                               ? std::vector<AngleOp>{{AngleOp::kNumber, 0, angle.number()}}
                               : angle.ops()) {
    json& entry = saved.emplace_back(json::array({nameOfAngleOp(op.kind)}));
    if (op.kind == AngleOp::kNumber) entry.push_back(saveReal(op.number));
    if (op.kind == AngleOp::kParameter) entry.push_back(op.parameter);
  }
  return saved;
}

Angle loadAngle(const json& saved) {
  std::vector<Angle> stack;
  const auto pop = [&] {
    if (stack.empty()) fail("an angle lacks an operand");
    Angle top = std::move(stack.back());
    stack.pop_back();
    return top;
  };
  for (const json& op : saved) {
    const AngleOp::Kind kind = angleOpNamed(op.at(0));
    if (kind <= AngleOp::kParameter) {
      stack.push_back(kind == AngleOp::kNumber ? loadReal(op.at(1)) : Angle::parameter(op.at(1)));
    } else {
      const Angle y = kind >= AngleOp::kAdd ? pop() : 0;
      stack.push_back(Angle::apply(kind, pop(), y));
    }
  }
  return pop();
}

json saveGate(const CircuitGate& gate) {
  json saved = match(
      gate.action,
      [](const MatrixGate& matrix) {
        return json{{"kind", "matrix"}, {"entries", saveNumbers(matrix.entries)}};
      },
      [](const PhaseGate& phase) {
        return json{{"kind", "phase"}, {"angle", saveAngle(phase.angle)}};
      },
      [](const RotationGate& rotation) {
        return json{{"kind", "rotation"}, {"angle", saveAngle(rotation.angle)}};
      },
      [](const EvolutionGate& evolution) {
        json terms = json::array();
        for (const PauliTerm& term : evolution.hamiltonian)
          terms.push_back(json::array({saveReal(term.weight), term.flips, term.signs}));
        return json{{"kind", "evolution"}, {"terms", terms}, {"angle", saveAngle(evolution.time)}};
      },
      [](const PauliRotationGate& rotation) {
        return json{{"kind", "pauli"},
                    {"flips", rotation.flips},
                    {"signs", rotation.signs},
                    {"angle", saveAngle(rotation.angle)}};
      },
      [](const Channel& channel) {
        json operators = json::array();
        for (const Channel::Matrix& matrix : channel.operators())
          operators.push_back(saveNumbers(matrix));
        return json{{"kind", "channel"}, {"operators", operators}};
      });
  saved["targets"] = gate.targets;
  saved["controls"] = gate.controls;
  return saved;
}

CircuitGate loadGate(const json& saved) {
  CircuitGate gate{saved.at("targets"), saved.at("controls")};
  static_assert(std::variant_size_v<decltype(gate.action)> == 6, "every kind of gate must load");
  const json& kind = saved.at("kind");
  if (kind == "matrix") {
    gate.action = MatrixGate{loadNumbers(saved.at("entries"))};
  } else if (kind == "phase") {
    gate.action = PhaseGate{loadAngle(saved.at("angle"))};
  } else if (kind == "rotation") {
    gate.action = RotationGate{loadAngle(saved.at("angle"))};
  } else if (kind == "evolution") {
    std::vector<PauliTerm> terms;
    for (const json& term : saved.at("terms"))
      terms.push_back({loadReal(term.at(0)), term.at(1), term.at(2)});
    gate.action = EvolutionGate{std::move(terms), loadAngle(saved.at("angle"))};
  } else if (kind == "pauli") {
    gate.action =
        PauliRotationGate{saved.at("flips"), saved.at("signs"), loadAngle(saved.at("angle"))};
  } else if (kind == "channel") {
    std::vector<Channel::Matrix> operators;
    for (const json& matrix : saved.at("operators")) operators.push_back(loadNumbers(matrix));
    gate.action = Channel(std::move(operators));
  } else {
    fail("a gate has the unknown kind {}", kind.dump());
  }
  return gate;
}

// Format 1 has numbers in the place of names. These tables describe files, so they never change.
constexpr std::array kFormat1Gates = {"matrix", "phase", "rotation", "evolution"};
constexpr std::array kFormat1Ops = {
    "number", "parameter", "negate", "sin",  "cos", "tan",      "asin",     "acos",   "atan", "exp",
    "log",    "sqrt",      "abs",    "sign", "add", "subtract", "multiply", "divide", "power"};

// There a gate is [kind, targets, controls, entries, angle, terms...], and an angle's operation is
// [kind, parameter, number].
json fromFormat1(const json& gate) {
  json angle = json::array();
  for (const json& op : gate.at(4)) {
    const auto kind = op.at(0).get<size_t>();
    if (kind >= kFormat1Ops.size()) fail("an angle has the unknown operation {}", op[0].dump());
    angle.push_back(json::array({kFormat1Ops[kind], op.at(kind == 0 ? 2 : 1)}));
  }
  const auto kind = gate.at(0).get<size_t>();
  if (kind >= kFormat1Gates.size()) fail("a gate has the unknown kind {}", gate[0].dump());
  return {{"kind", kFormat1Gates[kind]},
          {"targets", gate[1]},
          {"controls", gate[2]},
          {"entries", gate[3]},
          {"angle", angle},
          {"terms", json(gate.begin() + 5, gate.end())}};
}

json save(const ConfigValue& value) {
  const std::optional<Circuit> circuit = value.as<Circuit>();
  return circuit ? saveCircuit(*circuit) : json();
}

void load(const json& saved, int format, const std::string& key, FuncConfig& config) {
  config.set(key, loadCircuit(saved, format));
}

}  // namespace

const char* nameOfAngleOp(AngleOp::Kind kind) {
  return std::find_if(std::begin(kAngleOps), std::end(kAngleOps),
                      [&](const NamedOp& op) { return op.kind == kind; })
      ->name;
}

AngleOp::Kind angleOpNamed(const json& name) {
  for (const NamedOp& op : kAngleOps) {
    if (name == op.name) return op.kind;
  }
  fail("an angle has the unknown operation {}", name.dump());
}

json saveCircuit(const Circuit& circuit) {
  json gates = json::array();
  for (const CircuitGate& gate : circuit.gates()) gates.push_back(saveGate(gate));
  return {{"qubits", circuit.qubits()},
          {"parameters", circuit.parameters()},
          {"gates", std::move(gates)}};
}

Circuit loadCircuit(const json& saved, int format) {
  Circuit circuit(saved.at("qubits").get<int>());
  for (const json& name : saved.at("parameters")) circuit.addParameter(name);
  for (const json& gate : saved.at("gates"))
    circuit.add(loadGate(format == 1 ? fromFormat1(gate) : gate));
  return circuit;
}

SavedType savedCircuit() { return {"circuit", save, load}; }

}  // namespace paddle
