#include "paddle/function/check/SavedConfig.h"

#include <charconv>
#include <iterator>

#include "paddle/function/circuit/Circuit.h"
#include "paddle/math/Fail.h"
#include "paddle/math/File.h"

namespace paddle {
namespace {

using nlohmann::json;

// JSON has no infinity and no NaN, so real numbers are text.
double realOf(const json& saved) {
  const auto text = saved.get<std::string>();
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) fail("{:?} is no number", text);
  return number;
}

json saveNumbers(const std::vector<complex128>& numbers) {
  json saved = json::array();
  for (const complex128 number : numbers)
    saved.push_back(json::array({fmt::to_string(number.real()), fmt::to_string(number.imag())}));
  return saved;
}

std::vector<complex128> loadNumbers(const json& saved) {
  std::vector<complex128> numbers;
  for (const json& pair : saved) numbers.emplace_back(realOf(pair.at(0)), realOf(pair.at(1)));
  return numbers;
}

// In postfix order.
json saveAngle(const Angle& angle) {
  json saved = json::array();
  for (const AngleOp& op :
       angle.isNumber() ? std::vector<AngleOp>{{AngleOp::kNumber, 0, angle.number()}} : angle.ops())
    saved.push_back(json::array({op.kind, op.parameter, fmt::to_string(op.number)}));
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
    const auto kind = op.at(0).get<int>();
    if (kind < 0 || kind > AngleOp::kPower) fail("an angle has the unknown operation {}", kind);
    if (kind <= AngleOp::kParameter) {
      stack.push_back(kind == AngleOp::kNumber ? realOf(op.at(2)) : Angle::parameter(op.at(1)));
    } else {
      const Angle y = kind >= AngleOp::kAdd ? pop() : 0;
      stack.push_back(Angle::apply(static_cast<AngleOp::Kind>(kind), pop(), y));
    }
  }
  return pop();
}

json saveCircuit(const Circuit& circuit) {
  json gates = json::array();
  for (const CircuitGate& gate : circuit.gates()) {
    gates.push_back(json::array(
        {gate.kind, gate.targets, gate.controls, saveNumbers(gate.matrix), saveAngle(gate.angle)}));
    for (const PauliTerm& term : gate.hamiltonian)
      gates.back().push_back(json::array({fmt::to_string(term.weight), term.flips, term.signs}));
  }
  return {{"qubits", circuit.qubits()}, {"parameters", circuit.parameters()}, {"gates", gates}};
}

Circuit loadCircuit(const json& saved) {
  Circuit circuit(saved.at("qubits").get<int>());
  for (const json& name : saved.at("parameters")) circuit.addParameter(name);
  for (const json& gate : saved.at("gates")) {
    const auto kind = gate.at(0).get<int>();
    if (kind < 0 || kind > CircuitGate::kEvolution) fail("a gate has the unknown kind {}", kind);
    std::vector<PauliTerm> terms;
    for (size_t at = 5; at < gate.size(); ++at)
      terms.push_back({realOf(gate[at].at(0)), gate[at].at(1), gate[at].at(2)});
    circuit.add({static_cast<CircuitGate::Kind>(kind), gate.at(1), gate.at(2),
                 loadNumbers(gate.at(3)), loadAngle(gate.at(4)), std::move(terms)});
  }
  return circuit;
}

// Keys are numbered in the order of their names.
std::string textPath(const std::string& folder, size_t key) {
  return fmt::format("{}/key{}.txt", folder, key);
}

template <class T>
void setNumbers(FuncConfig& config, const std::string& key, const std::vector<T>& numbers,
                bool isList) {
  if (!isList && numbers.size() != 1) fail("the key {} must have one number", key);
  isList ? config.set(key, numbers) : config.set(key, numbers[0]);
}

}  // namespace

json saveConfig(const FuncConfig& config, const std::string& folder) {
  json saved = json::object();
  for (const auto& [key, value] : config.values()) {
    json entry = {{"list", value.isList()}};
    if (const auto integers = value.as<std::vector<int64_t>>()) {
      entry["integers"] = *integers;
    } else if (const auto large = value.as<std::vector<uint64_t>>()) {
      entry["unsigned"] = *large;
    } else if (const auto numbers = value.as<std::vector<complex128>>()) {
      entry["numbers"] = saveNumbers(*numbers);
    } else if (const auto circuit = value.as<Circuit>()) {
      entry = {{"circuit", saveCircuit(*circuit)}};
    } else if (const auto text = value.as<std::string>()) {
      OutputFile file(textPath(folder, saved.size()));
      file.stream() << *text;
      file.commit();
      entry = {{"text", saved.size()}};
    } else {
      fail("the key {} is an object of the host's own", key);
    }
    saved[key] = std::move(entry);
  }
  return saved;
}

FuncConfig loadConfig(const json& saved, const std::string& folder) {
  FuncConfig config;
  for (const auto& [key, entry] : saved.items()) {
    if (entry.contains("integers")) {
      setNumbers(config, key, entry["integers"].get<std::vector<int64_t>>(), entry.at("list"));
    } else if (entry.contains("unsigned")) {
      setNumbers(config, key, entry["unsigned"].get<std::vector<uint64_t>>(), entry.at("list"));
    } else if (entry.contains("numbers")) {
      setNumbers(config, key, loadNumbers(entry["numbers"]), entry.at("list"));
    } else if (entry.contains("circuit")) {
      config.set(key, loadCircuit(entry["circuit"]));
    } else {
      std::ifstream file = openFile(textPath(folder, entry.at("text")));
      config.set(key, std::string(std::istreambuf_iterator<char>(file), {}));
    }
  }
  return config;
}

}  // namespace paddle
