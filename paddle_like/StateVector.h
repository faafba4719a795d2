#pragma once

#include "paddle/function/Function.h"
#include "paddle/function/circuit/qasm/Program.h"

namespace paddle {

/// One state of a program, and the registry's functions that act on it.
class StateVector {
 public:
  StateVector(const Program& program, const std::vector<double>& parameters, ValueType type,
              Place place);

  const Array& array() const { return state_; }

  void setToZeros();
  /// One of the program's circuits, which is planned only once.
  void apply(size_t circuit);
  double probabilityOfOne(int qubit);
  /// Whether the qubit is entangled with no other, up to rounding.
  bool isSeparate(int qubit);
  void collapse(int qubit, bool result);
  void flip(int qubit);
  std::vector<int64_t> sample(size_t shots, uint64_t seed);
  std::vector<double> expectations(const std::string& observables);
  /// The `count` most probable indices. Of equal ones the lowest comes first.
  std::vector<std::pair<uint64_t, double>> mostProbable(size_t count);

 private:
  FunctionBase& function(const std::string& type, const FuncConfig& config);
  template <class T>
  std::vector<T> read(const std::string& type, const FuncConfig& config, const Array& state,
                      size_t size);

  const Program& program_;
  Array state_;
  Array zeroAndOne_;
  BufferArgs parameters_;
  BufferArgs output_;
  std::string suffix_;
  std::vector<std::unique_ptr<FunctionBase>> circuits_;
  std::map<std::string, std::unique_ptr<FunctionBase>> functions_;
};

}  // namespace paddle
