#pragma once

#include "paddle/function/Function.h"
#include "paddle_like/simulator/states/State.h"

namespace paddle {

/// A state on one device, and the registry's functions that act on it.
class StateVector final : public State {
 public:
  StateVector(int qubits, ValueType type, Place place);

  Array array() override { return state_; }
  void setToZeros() override;
  void load(const StartingState& start) override;
  void applyWith(const BoundCircuit& bound, bool toZeros) override;
  std::vector<double> weights(int qubit) override;
  void collapse(int qubit, bool result) override;
  void flip(int qubit) override;
  std::vector<int64_t> sample(size_t shots, uint64_t seed) override;
  std::vector<double> expectations(const std::string& observables) override;
  std::vector<Weighted> mostProbable(size_t count) override;

  // For a piece of a larger state.
  /// Every amplitude becomes 0.
  void clear();
  double totalWeight();

 private:
  FunctionBase& function(const std::string& type, const FuncConfig& config);
  template <class T>
  std::vector<T> read(const std::string& type, const FuncConfig& config, const Array& state,
                      size_t size);

  int qubits_;
  Array state_;
  Array zeroAndOne_;
  BufferArgs output_;
  std::string suffix_;
  std::map<std::string, std::unique_ptr<FunctionBase>> functions_;
};

}  // namespace paddle
