#include "paddle_like/StateVector.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "paddle/math/Bits.h"

namespace paddle {

StateVector::StateVector(const Program& program, const std::vector<double>& parameters,
                         ValueType type, Place place)
    : program_(program),
      state_(type, {bit(program.qubits)}, place),
      zeroAndOne_(Array::of<double>({2}, {0, 1}).convert(type).to(place)),
      suffix_(place.isGpu() ? "-GPU" : "-CPU"),
      circuits_(program.circuits.size()) {
  parameters_.addArg(Array::of({parameters.size()}, parameters).to(place));
  output_.addArg(state_);
}

FunctionBase& StateVector::function(const std::string& type, const FuncConfig& config) {
  std::unique_ptr<FunctionBase>& function = functions_[type];
  if (!function) function = FunctionBase::funcRegistrar_.createByType(type + suffix_);
  function->init(config);
  return *function;
}

template <class T>
std::vector<T> StateVector::read(const std::string& type, const FuncConfig& config,
                                 const Array& state, size_t size) {
  BufferArgs inputs;
  BufferArgs outputs;
  inputs.addArg(state);
  outputs.addArg(Array(DataType<T>::value, {size}, state.place()));
  function(type, config).calc(inputs, outputs);
  return outputs[0].array().toVector<T>();
}

void StateVector::setToZeros() {
  state_.copyFrom(Array::view(zeroAndOne_.data(), state_.valueType(), state_.shape(), {0}),
                  Stream());
  state_.slice(0, 0, 1).copyFrom(zeroAndOne_.slice(0, 1, 2), Stream());
}

void StateVector::apply(size_t circuit) {
  std::unique_ptr<FunctionBase>& function = circuits_[circuit];
  if (!function) {
    function = FunctionBase::funcRegistrar_.createByType("ApplyCircuit" + suffix_);
    function->init(FuncConfig().set("circuit", program_.circuits[circuit]));
  }
  function->calc(parameters_, output_);
}

double StateVector::probabilityOfOne(int qubit) {
  const auto weights = read<double>("Probabilities", FuncConfig().set("qubits", qubit), state_, 2);
  return weights[1] / (weights[0] + weights[1]);
}

bool StateVector::isSeparate(int qubit) {
  const auto weights = read<double>("Probabilities", FuncConfig().set("qubits", qubit), state_, 2);
  const std::vector<double> xy = expectations(fmt::format("X{0},Y{0}", qubit));
  return 4 * weights[0] * weights[1] - xy[0] * xy[0] - xy[1] * xy[1] < 1e-10;
}

void StateVector::collapse(int qubit, bool result) {
  function("Collapse", FuncConfig().set("qubits", qubit).set("result", result)).calc({}, output_);
}

void StateVector::flip(int qubit) {
  function("ApplyX", FuncConfig().set("targets", qubit)).calc({}, output_);
}

std::vector<int64_t> StateVector::sample(size_t shots, uint64_t seed) {
  return read<int64_t>("Sample", FuncConfig().set("shots", shots).set("seed", seed), state_, shots);
}

std::vector<double> StateVector::expectations(const std::string& observables) {
  const size_t count = 1 + std::count(observables.begin(), observables.end(), ',');
  return read<double>("Expectation", FuncConfig().set("observables", observables), state_, count);
}

// Reads the state's blocks from the heaviest down, until none can hold a more probable index.
std::vector<std::pair<uint64_t, double>> StateVector::mostProbable(size_t count) {
  const int blockBits = std::min(program_.qubits, 18);
  const std::vector<double> weights = read<double>(
      "Probabilities",
      FuncConfig().set("qubits", listBits(lowBits(program_.qubits) & ~lowBits(blockBits))), state_,
      bit(program_.qubits - blockBits));
  std::vector<uint64_t> blocks(weights.size());
  std::iota(blocks.begin(), blocks.end(), 0);
  std::stable_sort(blocks.begin(), blocks.end(),
                   [&](uint64_t a, uint64_t b) { return weights[a] > weights[b]; });

  using Entry = std::pair<uint64_t, double>;
  const auto before = [](const Entry& a, const Entry& b) {
    return a.second != b.second ? a.second > b.second : a.first < b.first;
  };
  std::set<Entry, decltype(before)> best(before);
  const FuncConfig inBlock = FuncConfig().set("qubits", listBits(lowBits(blockBits)));
  for (const uint64_t block : blocks) {
    if (best.size() == count && weights[block] <= best.rbegin()->second) break;
    uint64_t index = block << blockBits;
    for (const double weight :
         read<double>("Probabilities", inBlock, state_.slice(0, index, index + bit(blockBits)),
                      bit(blockBits))) {
      const Entry entry(index++, weight);
      if (best.size() == count && !before(entry, *best.rbegin())) continue;
      best.insert(entry);
      if (best.size() > count) best.erase(std::prev(best.end()));
    }
  }
  return {best.begin(), best.end()};
}

}  // namespace paddle
