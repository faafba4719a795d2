#include "paddle_like/simulator/states/DensityMatrix.h"

#include <algorithm>
#include <numeric>

#include "paddle/function/circuit/GateAlgebra.h"
#include "paddle/function/circuit/Match.h"
#include "paddle/function/measure/Observables.h"
#include "paddle/math/base/Bits.h"

namespace paddle {
namespace {

// Of the Pauli matrices only Y is imaginary.
double signUnderConjugation(uint64_t flips, uint64_t signs) {
  return countBits(flips & signs) % 2 == 0 ? 1 : -1;
}

CircuitGate conjugateOf(CircuitGate gate) {
  match(
      gate.action,
      [](MatrixGate& matrix) {
        for (complex128& entry : matrix.entries) entry = std::conj(entry);
      },
      [](PhaseGate& phase) { phase.angle = -phase.angle; }, [](RotationGate&) {},
      [](EvolutionGate& evolution) {
        for (PauliTerm& term : evolution.hamiltonian)
          term.weight *= -signUnderConjugation(term.flips, term.signs);
      },
      [](PauliRotationGate& rotation) {
        rotation.angle = rotation.angle * -signUnderConjugation(rotation.flips, rotation.signs);
      },
      [](Channel&) { refuseChannel(); });
  return gate;
}

// The sum of K (x) conj(K), on the columns' qubits and then the rows'.
std::vector<complex128> superoperatorOf(const Channel& channel) {
  const size_t side = bit(channel.qubits());
  const size_t size = side * side;
  std::vector<complex128> sum(size * size);
  for (const Channel::Matrix& matrix : channel.operators()) {
    for (size_t at = 0; at < sum.size(); ++at) {
      const size_t to = at / size;
      const size_t from = at % size;
      sum[at] += matrix[to / side * side + from / side] *
                 std::conj(matrix[to % side * side + from % side]);
    }
  }
  return sum;
}

}  // namespace

DensityMatrix::DensityMatrix(int qubits, ValueType type, Place place)
    : qubits_(qubits), entries_(2 * qubits, type, place) {}

Array DensityMatrix::array() { return entries_.array().reshape({bit(qubits_), bit(qubits_)}); }

const Circuit& DensityMatrix::doubled(const Circuit& circuit) {
  if (const auto found = doubled_.find(circuit.identity()); found != doubled_.end())
    return found->second.second;
  constexpr size_t kMostKept = 1000;
  if (doubled_.size() >= kMostKept) doubled_.clear();
  Circuit both = withoutGates(circuit, 2 * qubits_);
  for (const CircuitGate& gate : circuit.gates()) {
    if (qubitsOf(gate) == 0) continue;
    CircuitGate onRows = gate;
    for (int& target : onRows.targets) target += qubits_;
    onRows.controls <<= qubits_;
    if (const auto* channel = std::get_if<Channel>(&gate.action)) {
      onRows.targets.insert(onRows.targets.begin(), gate.targets.begin(), gate.targets.end());
      both.addMatrix(superoperatorOf(*channel), onRows.targets);
    } else {
      both.add(conjugateOf(gate)).add(std::move(onRows));
    }
  }
  return doubled_.try_emplace(circuit.identity(), circuit, std::move(both)).first->second.second;
}

void DensityMatrix::load(const StartingState& start) {
  StartingState both{start.qubits};
  for (const int qubit : start.qubits) both.qubits.push_back(qubits_ + qubit);
  for (const complex128 row : start.amplitudes) {
    for (const complex128 column : start.amplitudes)
      both.amplitudes.push_back(row * std::conj(column));
  }
  entries_.load(both);
}

std::vector<complex128> DensityMatrix::band(uint64_t flips) {
  Strides strides;
  for (int qubit = qubits_; qubit-- > 0;) {
    const int64_t column = int64_t{1} << qubit;
    strides.push_back((column << qubits_) + (hasBit(flips, qubit) ? -column : column));
  }
  const Array first = entries_.array().slice(0, flips, flips + 1);
  const Array band = Array::view(first.data(), first.valueType(),
                                 TensorShape(std::vector<size_t>(qubits_, 2)), strides);
  // Gathered where it lies, so that only the band goes to the host.
  const Array gathered(band.valueType(), band.shape(), first.place());
  gathered.copyFrom(band, Stream());
  return gathered.to(Place::cpu()).convert(VALUE_TYPE_COMPLEX128).toVector<complex128>();
}

std::vector<double> DensityMatrix::diagonal() {
  std::vector<double> probabilities;
  for (const complex128 entry : band(0)) probabilities.push_back(std::max(entry.real(), 0.0));
  return probabilities;
}

std::vector<double> DensityMatrix::weights(int qubit) {
  const std::vector<double> probabilities = diagonal();
  std::vector<double> sums(2);
  for (size_t index = 0; index < probabilities.size(); ++index)
    sums[index >> qubit & 1] += probabilities[index];
  return sums;
}

void DensityMatrix::collapse(int qubit, bool result) {
  const size_t kept = result ? 1 : 0;
  std::vector<complex128> projector(16);
  projector[15 * kept] = 1 / weights(qubit)[kept];
  entries_.apply(Circuit(2 * qubits_).addMatrix(std::move(projector), {qubit, qubits_ + qubit}));
}

void DensityMatrix::flip(int qubit) {
  entries_.flip(qubit);
  entries_.flip(qubits_ + qubit);
}

std::vector<int64_t> DensityMatrix::sample(size_t shots, uint64_t seed) {
  StartingState roots{listBits(lowBits(qubits_))};
  for (const double probability : diagonal()) roots.amplitudes.emplace_back(std::sqrt(probability));
  StateVector alike(qubits_, VALUE_TYPE_COMPLEX128, Place::cpu());
  alike.load(roots);
  return alike.sample(shots, seed);
}

std::vector<double> DensityMatrix::expectations(const std::string& observables) {
  const Observables parsed(observables);
  std::map<uint64_t, std::vector<PauliTerm>> byFlips;
  for (const PauliTerm& term : parsed.terms()) byFlips[term.flips].push_back(term);
  std::vector<double> values(parsed.count());
  for (const auto& [flips, terms] : byFlips) {
    const std::vector<complex128> entries = band(flips);
    for (const PauliTerm& term : terms) {
      complex128 sum = 0;
      for (size_t index = 0; index < entries.size(); ++index)
        sum += countBits(index & term.signs) % 2 == 0 ? entries[index] : -entries[index];
      for (int turns = countBits(flips & term.signs); turns > 0; --turns) sum *= complex128(0, 1);
      values[term.observable] += term.weight * sum.real();
    }
  }
  return values;
}

std::vector<State::Weighted> DensityMatrix::mostProbable(size_t count) {
  return largestOf(diagonal(), count);
}

std::vector<State::Weighted> DensityMatrix::largestOf(const std::vector<double>& probabilities,
                                                      size_t count) {
  std::vector<Weighted> all;
  all.reserve(probabilities.size());
  for (const double probability : probabilities) all.emplace_back(all.size(), probability);
  const auto end = all.begin() + static_cast<ptrdiff_t>(std::min(count, all.size()));
  std::partial_sort(all.begin(), end, all.end(), isMoreProbable);
  all.erase(end, all.end());
  return all;
}

}  // namespace paddle
