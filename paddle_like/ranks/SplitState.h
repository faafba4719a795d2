#pragma once

#include "paddle/function/circuit/Program.h"
#include "paddle/function/measure/Observables.h"
#include "paddle_like/ranks/Exchanger.h"
#include "paddle_like/ranks/StagedCircuits.h"
#include "paddle_like/simulator/states/StateVector.h"

namespace paddle {

/// A state of which each rank holds one piece. All ranks make the same calls, and get the same
/// answers. Qubits stay wherever the last exchange left them, until an answer depends on their
/// order.
class SplitState final : public State {
 public:
  SplitState(const Team& team, int qubits, ValueType type, Place place);

  bool isSplit() const override { return true; }
  /// This rank's piece.
  Array array() override;
  void setToZeros() override;
  void load(const StartingState& start) override;
  void applyWith(const BoundCircuit& bound, bool toZeros) override;
  std::vector<double> weights(int qubit) override;
  void collapse(int qubit, bool result) override;
  void flip(int qubit) override;
  std::vector<int64_t> sample(size_t shots, uint64_t seed) override;
  std::vector<double> expectations(const std::string& observables) override;
  std::vector<Weighted> mostProbable(size_t count) override;

 private:
  void run(const RankStage& stage);
  void putInOrder();
  bool rankHas(int position) const;
  void addLocalTerms(std::vector<PauliTerm>& terms, std::vector<double>& sums);
  void addWideTerm(PauliTerm term, std::vector<double>& sums);

  const Team& team_;
  Placement placement_;
  Circuit blank_;
  StateVector piece_;
  Exchanger exchanger_;
  StagedCircuits staged_{team_.rank()};
  bool isZeros_ = false;
};

}  // namespace paddle
