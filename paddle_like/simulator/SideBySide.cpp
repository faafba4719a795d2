#include <algorithm>
#include <numeric>

#include "paddle/function/Function.h"
#include "paddle/function/ProgressScope.h"
#include "paddle/function/circuit/shots/ShotTables.h"
#include "paddle/math/base/Bits.h"
#include "paddle_like/simulator/Shots.h"

namespace paddle {
namespace {

// So that the results fit, and a GPU comes back every second or so to a listener.
size_t shotsInOneCall(const Program& program, size_t observables) {
  constexpr double kWork = 1e12;
  constexpr size_t kWords = size_t{1} << 21;
  double gates = 1;
  for (const Circuit& circuit : program.circuits)
    gates += static_cast<double>(circuit.gates().size());
  const auto byWork =
      static_cast<size_t>(std::max(1024.0, std::ldexp(kWork / gates, -program.qubits)));
  return std::clamp<size_t>(kWords / (1 + program.memory.size() + observables), 1, byWork);
}

// Each different memory is spelt once.
void count(const std::vector<int64_t>& rows, size_t words, Tally& tally) {
  std::vector<const int64_t*> sorted;
  for (size_t at = 0; at < rows.size(); at += words) sorted.push_back(&rows[at]);
  const auto isLess = [&](const int64_t* a, const int64_t* b) {
    return std::lexicographical_compare(a, a + words, b, b + words);
  };
  std::sort(sorted.begin(), sorted.end(), isLess);
  for (auto row = sorted.begin(); row != sorted.end();) {
    const auto end =
        std::find_if(row, sorted.end(), [&](const int64_t* next) { return isLess(*row, next); });
    if (tally.readsEveryQubit()) {
      tally.addIndex((*row)[words - 1], end - row);
    } else {
      tally.addMemory({*row, *row + words}, end - row);
    }
    row = end;
  }
}

}  // namespace

void runSideBySide(const ShotRequest& request, Place place, Tally& tally) {
  const Team& team = request.team;
  Program program = request.program;
  for (Circuit& circuit : program.circuits) circuit = orderedForShots(circuit);
  if (tally.readsEveryQubit()) {
    for (int qubit = 0; qubit < program.qubits; ++qubit)
      program.finalMeasurements.push_back(
          {Instruction::kMeasure, 64 * program.memory.size() + qubit, qubit});
    program.memory.push_back(0);
  }
  const size_t observables = request.observableCount();
  const size_t words = program.memory.size();
  const size_t most = shotsInOneCall(program, observables);
  FuncConfig config;
  config.set("program", program).set("seed", request.seed).set("observables", request.observables);
  const auto function =
      FunctionBase::funcRegistrar_.createByType(place.isGpu() ? "RunShots-GPU" : "RunShots-CPU");

  const size_t begin = request.shots * team.rank() / team.size();
  const size_t end = request.shots * (team.rank() + 1) / team.size();
  for (size_t first = begin; first < end; first += most) {
    const size_t shots = std::min(most, end - first);
    std::optional<ProgressScope> scope;
    if (request.progress) {
      scope.emplace([&](double share) {
        request.progress((static_cast<double>(first - begin) + share * static_cast<double>(shots)) /
                         static_cast<double>(end - begin));
      });
      ProgressScope::repeatReport(DEVICE_TYPE_CPU);
    }
    BufferArgs outputs;
    outputs.addArg(Array(VALUE_TYPE_INT64, {shots, words}, place));
    outputs.addArg(Array(VALUE_TYPE_DOUBLE, {shots, observables}, place));
    outputs.addArg(Array(VALUE_TYPE_INT32, {1}, place));
    function->init(FuncConfig(config).set("shots", shots).set("firstShot", first));
    function->calc({}, outputs);
    if (const int32_t failure = outputs[2].array().toVector<int32_t>()[0]; failure != 0)
      throw Exception(program.messages.at(failure - 1));
    if (request.counts) count(outputs[0].array().toVector<int64_t>(), words, tally);
    const std::vector<double> values = outputs[1].array().toVector<double>();
    for (size_t at = 0; at < values.size(); at += observables)
      tally.addValues(&values[at], observables, 1);
  }
  tally.merge(team, observables);
}

}  // namespace paddle
