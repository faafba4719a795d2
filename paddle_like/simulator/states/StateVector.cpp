#include "paddle_like/simulator/states/StateVector.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "paddle/function/measure/Observables.h"
#include "paddle/math/base/Bits.h"

namespace paddle {

StateVector::StateVector(int qubits, ValueType type, Place place)
    : qubits_(qubits),
      state_(type, {bit(qubits)}, place),
      zeroAndOne_(Array::of<double>({2}, {0, 1}).convert(type).to(place)),
      suffix_(place.isGpu() ? "-GPU" : "-CPU") {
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

void StateVector::clear() {
  state_.copyFrom(Array::view(zeroAndOne_.data(), state_.valueType(), state_.shape(), {0}),
                  Stream());
}

void StateVector::setToZeros() {
  clear();
  state_.slice(0, 0, 1).copyFrom(zeroAndOne_.slice(0, 1, 2), Stream());
}

void StateVector::load(const StartingState& start) {
  const TensorShape shape(std::vector<size_t>(start.qubits.size(), 2));
  Strides strides;
  for (auto qubit = start.qubits.rbegin(); qubit != start.qubits.rend(); ++qubit)
    strides.push_back(int64_t{1} << *qubit);
  Array::view(state_.data(), state_.valueType(), shape, strides)
      .copyFrom(Array::view(start.amplitudes.data(), shape).convert(state_.valueType()));
}

void StateVector::applyWith(const BoundCircuit& bound, bool toZeros) {
  BufferArgs inputs;
  if (!bound.values.empty()) inputs.addArg(Array::of({bound.values.size()}, bound.values));
  FuncConfig config = FuncConfig().set("circuit", bound.circuit).set("fromZeros", toZeros);
  if (bound.like) config.set("like", *bound.like);
  function("ApplyCircuit", config).calc(inputs, output_);
}

std::vector<double> StateVector::weights(int qubit) {
  return read<double>("Probabilities", FuncConfig().set("qubits", qubit), state_, 2);
}

double StateVector::totalWeight() {
  return read<double>("Probabilities", FuncConfig().set("qubits", std::vector<int>()), state_,
                      1)[0];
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
  const size_t count = Observables(observables).count();
  return read<double>("Expectation", FuncConfig().set("observables", observables), state_, count);
}

// Reads the state's blocks in the order of their largest weights, until none can hold a more
// probable index.
std::vector<State::Weighted> StateVector::mostProbable(size_t count) {
  const int blockBits = std::min(qubits_, 18);
  const std::vector<double> peaks =
      read<double>("Probabilities",
                   FuncConfig()
                       .set("qubits", listBits(lowBits(qubits_) & ~lowBits(blockBits)))
                       .set("largest", true),
                   state_, bit(qubits_ - blockBits));
  std::vector<uint64_t> blocks(peaks.size());
  std::iota(blocks.begin(), blocks.end(), 0);
  std::stable_sort(blocks.begin(), blocks.end(),
                   [&](uint64_t a, uint64_t b) { return peaks[a] > peaks[b]; });

  std::set<Weighted, decltype(&isMoreProbable)> best(isMoreProbable);
  const FuncConfig inBlock = FuncConfig().set("qubits", listBits(lowBits(blockBits)));
  for (const uint64_t block : blocks) {
    if (best.size() == count && !isMoreProbable({block << blockBits, peaks[block]}, *best.rbegin()))
      break;
    uint64_t index = block << blockBits;
    for (const double weight :
         read<double>("Probabilities", inBlock, state_.slice(0, index, index + bit(blockBits)),
                      bit(blockBits))) {
      const Weighted entry(index++, weight);
      if (best.size() == count && !isMoreProbable(entry, *best.rbegin())) continue;
      best.insert(entry);
      if (best.size() > count) best.erase(std::prev(best.end()));
    }
  }
  return {best.begin(), best.end()};
}

}  // namespace paddle
