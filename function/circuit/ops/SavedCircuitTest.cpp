#include <fmt/format.h>

#include <cmath>

#include "paddle/function/check/SavedCall.h"
#include "paddle/function/circuit/GateAlgebra.h"
#include "paddle/function/circuit/RandomCircuit.h"
#include "paddle/testing/Support.h"

namespace paddle {
namespace {

class SavedCircuit : public FolderTest {
 protected:
  Circuit opened(int format, const std::string& gates) const {
    write("call.json", fmt::format(R"({{"format": {}, "function": "ApplyCircuit-CPU",
      "blocks": [], "inputs": [], "outputs": [],
      "config": {{"circuit": {{"circuit": {{"qubits": 3, "parameters": ["a", "b"], "gates": [{}]}}}}}}}})",
                                   format, gates));
    return loadCall(path("")).config.get<Circuit>("circuit");
  }

  Circuit reloaded(const Circuit& circuit) const {
    const CallRecord call =
        recordCall("ApplyCircuit-CPU", FuncConfig().set("circuit", circuit), {}, {});
    return loadCall(saveCall(call, path(""))).config.get<Circuit>("circuit");
  }

  static Array applied(const Circuit& circuit) {
    Array state = Random(1).array(VALUE_TYPE_COMPLEX128, {size_t{1} << circuit.qubits()});
    makeFunction("ApplyCircuit-REF", FuncConfig().set("circuit", circuit))
        ->calc(argsOf({Array::of<double>({2}, {0.7, -0.2})}), argsOf({state}));
    return state;
  }

  static Circuit everyKindOfGate() {
    Circuit circuit(3);
    const Angle a = circuit.addParameter("a");
    const Angle b = circuit.addParameter("b");
    circuit.addMatrix({0, {0, -1}, 2, 0.5}, {2}, {0})
        .add("cp", {0, 1}, {0.25})
        .add("ry", {1}, {b / 2});
    return circuit.add({{2, 0}, 2, EvolutionGate{{{0.5, 1, 0}, {-2, 2, 3}}, a}});
  }
};

TEST_F(SavedCircuit, OfFormatOneOpens) {
  TensorCheckEqual(applied(everyKindOfGate()), applied(opened(1, R"(
    [0, [2], 1, [["0", "0"], ["0", "-1"], ["2", "0"], ["0.5", "0"]], [[0, 0, "0"]]],
    [1, [], 3, [], [[0, 0, "0.25"]]],
    [2, [1], 0, [], [[1, 1, "0"], [0, 0, "2"], [17, 0, "0"]]],
    [3, [2, 0], 2, [], [[1, 0, "0"]], ["0.5", 1, 0], ["-2", 2, 3]])")));
}

TEST_F(SavedCircuit, OfFormatTwoOpens) {
  TensorCheckEqual(applied(everyKindOfGate()), applied(opened(2, R"(
    {"kind": "matrix", "targets": [2], "controls": 1,
     "entries": [["0", "0"], ["0", "-1"], ["2", "0"], ["0.5", "0"]]},
    {"kind": "phase", "targets": [], "controls": 3, "angle": [["number", "0.25"]]},
    {"kind": "rotation", "targets": [1], "controls": 0,
     "angle": [["parameter", 1], ["number", "2"], ["divide"]]},
    {"kind": "evolution", "targets": [2, 0], "controls": 2, "angle": [["parameter", 0]],
     "terms": [["0.5", 1, 0], ["-2", 2, 3]]})")));
}

TEST_F(SavedCircuit, EachOperationOfAnAngleKeepsItsMeaning) {
  const double x = -0.3;
  const double y = 0.6;
  // In format 1's order, from 2 on. An operation of one operand takes the last.
  const std::vector<std::pair<std::string, double>> values = {{"negate", -y},
                                                              {"sin", std::sin(y)},
                                                              {"cos", std::cos(y)},
                                                              {"tan", std::tan(y)},
                                                              {"asin", std::asin(y)},
                                                              {"acos", std::acos(y)},
                                                              {"atan", std::atan(y)},
                                                              {"exp", std::exp(y)},
                                                              {"log", std::log(y)},
                                                              {"sqrt", std::sqrt(y)},
                                                              {"abs", y},
                                                              {"sign", 1},
                                                              {"add", y + x},
                                                              {"subtract", y - x},
                                                              {"multiply", y * x},
                                                              {"divide", y / x},
                                                              {"power", std::pow(y, x)}};
  for (size_t at = 0; at < values.size(); ++at) {
    const auto& [name, value] = values[at];
    const bool binary = at >= 12;
    const Circuit first = opened(1, fmt::format(R"([1, [], 0, [], [[1, 0, "0"], {}[{}, 0, "0"]]])",
                                                binary ? R"([1, 1, "0"], )" : "", at + 2));
    const Circuit second = opened(2, fmt::format(R"({{"kind": "phase", "targets": [], "controls": 0,
        "angle": [["parameter", 0], {}["{}"]]}})",
                                                 binary ? R"(["parameter", 1], )" : "", name));
    for (const Circuit& circuit : {first, second, reloaded(first)})
      EXPECT_DOUBLE_EQ(angleOf(circuit.gates().at(0))->evaluate({y, x}), value) << name;
  }
}

TEST_F(SavedCircuit, ComesBackAsItWas) {
  Random random(testSeed());
  for (const Circuit& circuit : {everyKindOfGate(), randomCircuit(5, 100, 2, true, random)})
    TensorCheckEqual(applied(circuit), applied(reloaded(circuit)));
}

TEST_F(SavedCircuit, RefusesWhatItDoesNotKnow) {
  EXPECT_REFUSED(opened(1, R"([4, [], 0, [], [[0, 0, "0"]]])"), "unknown kind 4");
  EXPECT_REFUSED(opened(1, R"([1, [], 0, [], [[-1, 0, "0"]]])"), "unknown operation -1");
  EXPECT_REFUSED(opened(2, R"({"kind": "kraus", "targets": [], "controls": 0})"), "kraus");
  EXPECT_REFUSED(
      opened(2, R"({"kind": "phase", "targets": [], "controls": 0, "angle": [["erf"]]})"), "erf");
}

}  // namespace
}  // namespace paddle
