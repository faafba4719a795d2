#include "paddle/function/circuit/RandomCircuit.h"

#include <algorithm>
#include <numeric>

#include "paddle/function/circuit/GateAlgebra.h"
#include "paddle/function/circuit/StandardGates.h"

namespace paddle {
namespace {

Angle randomAngle(int parameters, Random& random) {
  // Multiples of a quarter turn make matrices with zeros, which take other paths.
  if (random.below(5) == 0) return M_PI_2 * static_cast<double>(random.below(5));
  const double number = random.uniform(-7, 7);
  if (parameters == 0 || random.below(2) == 0) return number;
  const auto any = [&] { return Angle::parameter(static_cast<int>(random.below(parameters))); };
  const Angle first = any();
  return random.below(2) == 0 ? number * first : Angle::apply(AngleOp::kSin, first) - any() / 2;
}

std::vector<complex128> randomMatrix(size_t side, Random& random) {
  std::vector<complex128> matrix = randomUnitary(side, random);
  const size_t kind = random.below(4);
  for (size_t at = 0; at < matrix.size(); ++at) {
    if (kind == 0) matrix[at] = at % (side + 1) == 0 ? std::polar(1.0, random.uniform(0, 7)) : 0;
    if (kind == 1) matrix[at] *= random.uniform(0.9, 1.1);
  }
  return matrix;
}

// Writes one piece at a time, each on the first few of the qubits in a new random order.
class PieceWriter {
 public:
  PieceWriter(Circuit& circuit, Random& random) : circuit_(circuit), random_(random) {}

  void addPiece() {
    order_ = random_.permutation(circuit_.qubits());
    const size_t kind = random_.below(order_.size() < 2 ? 2 : 8);
    if (kind == 0) return addFlips();
    if (kind == 1) return addPauliRotation();
    if (kind == 2) return addLadder();
    if (kind == 3) return addSpelledPair();
    if (kind == 4) return addDense();
    if (kind == 5) return addExcitation();
    for (const int qubit : some(0, 4)) addUnitary(qubit);
  }

 private:
  Angle angle() { return randomAngle(static_cast<int>(circuit_.parameters().size()), random_); }

  // Up to `most` of them, from this place in the order on.
  std::vector<int> some(size_t begin, size_t most) {
    const size_t count = random_.below(std::min(most, order_.size() - begin) + 1);
    const auto first = order_.begin() + static_cast<ptrdiff_t>(begin);
    return {first, first + static_cast<ptrdiff_t>(count)};
  }

  void addUnitary(int qubit) { circuit_.addMatrix(randomUnitary(2, random_), {qubit}); }

  void addFlips() {
    const size_t most = 1 + random_.below(3);
    for (size_t left = 1 + random_.below(12); left > 0; --left) {
      order_ = random_.permutation(circuit_.qubits());
      circuit_.add(random_.below(10) == 0 ? "y" : "x", {order_[0]}, {}, some(1, most));
    }
  }

  void addPauliRotation() {
    const std::vector<int> qubits = some(0, order_.size());
    std::string letters(qubits.size(), 'I');
    for (char& letter : letters) letter = "IXYZZ"[random_.below(5)];
    circuit_.addPauliRotation(letters, qubits, angle(), some(qubits.size(), random_.below(3)));
  }

  // Now and then a gate in its middle keeps it from collapsing.
  void addLadder() {
    const size_t length = 2 + random_.below(order_.size() - 1);
    const auto any = [&] { return order_[random_.below(length)]; };
    std::vector<std::vector<int>> rungs;
    for (size_t i = 1; i < length; ++i)
      rungs.push_back({order_[random_.below(4) == 0 ? random_.below(i) : i - 1], order_[i]});
    for (const std::vector<int>& rung : rungs) circuit_.add("cx", rung);
    circuit_.add("rz", {order_[length - 1]}, {angle()});
    for (auto rung = rungs.rbegin(); rung != rungs.rend(); ++rung) {
      if (random_.below(4) == 0) circuit_.add(random_.below(4) == 0 ? "h" : "t", {any()});
      if (random_.below(12) == 0) circuit_.add("cz", *rung);
      if (random_.below(12) == 0) circuit_.addPauliRotation("ZZ", *rung, angle());
      circuit_.add("cx", *rung);
    }
  }

  // Pauli rotations that mostly flip the same qubits, each as a ladder between changes of basis.
  void addExcitation() {
    const size_t length = 2 + random_.below(order_.size() - 1);
    const size_t flipped = 1 + random_.below(std::min<size_t>(length, 4));
    const auto changeBases = [&](const std::vector<size_t>& bases, double sign) {
      for (size_t i = 0; i < flipped; ++i) {
        if (bases[i] < 3) circuit_.add("h", {order_[i]});
        if (bases[i] > 3) circuit_.add("rx", {order_[i]}, {sign * M_PI_2});
      }
    };
    if (random_.below(2) == 0) circuit_.add(random_.below(2) == 0 ? "s" : "y", {order_[0]});
    for (size_t left = 1 + random_.below(4); left > 0; --left) {
      std::vector<size_t> bases(flipped);
      for (size_t& basis : bases) basis = random_.below(7);
      changeBases(bases, 1);
      for (size_t i = 1; i < length; ++i) circuit_.add("cx", {order_[i - 1], order_[i]});
      circuit_.add(random_.below(2) == 0 ? "rz" : "p", {order_[length - 1]}, {angle()});
      for (size_t i = length - 1; i > 0; --i) circuit_.add("cx", {order_[i - 1], order_[i]});
      changeBases(bases, -1);
    }
  }

  void addSpelledPair() {
    const std::vector<int> pair = {order_[0], order_[1]};
    if (random_.below(2) == 0) circuit_.addMatrix(randomUnitary(2, random_), {pair[1]}, {pair[0]});
    for (const int qubit : pair) addUnitary(qubit);
    for (size_t left = random_.below(2) * 3; left > 0; --left)
      circuit_.add("cz", pair).add("sx", {pair[0]}).add("sx", {pair[1]});
    if (random_.below(3) == 0) circuit_.add("iswap", pair);
  }

  void addDense() {
    const size_t width = std::min(order_.size(), 2 + random_.below(3));
    circuit_.addMatrix(randomMatrix(size_t{1} << width, random_),
                       {order_.begin(), order_.begin() + static_cast<ptrdiff_t>(width)},
                       some(width, 2));
  }

  Circuit& circuit_;
  Random& random_;
  std::vector<int> order_;
};

}  // namespace

std::vector<complex128> randomUnitary(size_t side, Random& random) {
  const std::vector<complex128> v =
      random.array(VALUE_TYPE_COMPLEX128, {side}).toVector<complex128>();
  double squares = 0;
  for (const complex128 x : v) squares += std::norm(x);
  std::vector<complex128> matrix;
  for (size_t r = 0; r < side; ++r) {
    const complex128 phase = std::polar(1.0, random.uniform(0, 6));
    for (size_t c = 0; c < side; ++c) {
      matrix.push_back(phase * ((r == c ? 1.0 : 0.0) - 2.0 * v[r] * std::conj(v[c]) / squares));
    }
  }
  return matrix;
}

Circuit randomCircuit(int qubits, int gates, int parameters, bool wide, Random& random) {
  Circuit circuit(qubits);
  for (int i = 0; i < parameters; ++i) circuit.addParameter("p" + std::to_string(i));
  const std::vector<std::string> names = standardGateNames();
  std::vector<int> order(qubits);
  std::iota(order.begin(), order.end(), 0);
  for (int added = 0; added < gates; ++added) {
    // Often only the first two change places, which makes the runs that fusion looks for.
    for (size_t i = random.below(2) == 0 ? order.size() : std::min(qubits, 2); i > 1; --i) {
      std::swap(order[i - 1], order[random.below(i)]);
    }
    const StandardGate* gate =
        random.below(8) > 0 ? findStandardGate(names[random.below(names.size())]) : nullptr;
    const size_t width = gate != nullptr ? gate->qubits() : 1 + random.below(wide ? 6 : 2);
    const bool mayControl = wide || gate != nullptr || width == 1;
    const size_t controls = mayControl && random.below(6) == 0 ? 1 + random.below(3) : 0;
    if (width + controls > order.size()) continue;
    const auto split = order.begin() + static_cast<ptrdiff_t>(width);
    const std::vector<int> targets(order.begin(), split);
    const std::vector<int> further(split, split + static_cast<ptrdiff_t>(controls));
    if (gate == nullptr) {
      circuit.addMatrix(randomMatrix(size_t{1} << width, random), targets, further);
      continue;
    }
    std::vector<Angle> angles(gate->angles);
    for (Angle& angle : angles) angle = randomAngle(parameters, random);
    circuit.add(gate->name, targets, angles, further);
  }
  return circuit;
}

Circuit randomFlips(int qubits, int gates, int least, int most, Random& random) {
  Circuit circuit(qubits);
  for (int i = 0; i < gates; ++i) {
    const std::vector<int> order = random.permutation(qubits);
    circuit.add("x", {order.back()}, {},
                {order.begin(), order.begin() + least + i % (most - least + 1)});
  }
  return circuit;
}

Circuit randomWithAncilla(int qubits, Random& random) {
  const int ancilla = qubits - 1;
  Circuit circuit(qubits);
  const auto turnOthers = [&] {
    for (int q = 0; q < ancilla; ++q) circuit.add("ry", {q}, {random.uniform(0, 3)});
  };
  turnOthers();
  circuit.add("cx", {5, ancilla}).add("ccx", {ancilla, 6, 7}).add("cx", {5, ancilla});
  const Circuit flips = randomFlips(ancilla, 300, 1, 1, random);
  for (const CircuitGate& gate : flips.gates()) circuit.add(gate);
  turnOthers();
  return circuit.add("cx", {ancilla, 8}).add("cp", {ancilla, 9}, {1});
}

Circuit withRandomPaulis(const Circuit& circuit, int count, Random& random) {
  Circuit result = withoutGates(circuit, circuit.qubits());
  for (const CircuitGate& gate : circuit.gates()) {
    result.add(gate);
    if (random.below(circuit.gates().size()) >= static_cast<size_t>(count)) continue;
    const std::string name(1, "xyz"[random.below(3)]);
    result.add(name, {static_cast<int>(random.below(circuit.qubits()))});
  }
  return result;
}

Circuit randomLayers(int qubits, int layers, Random& random) {
  Circuit circuit(qubits);
  const auto any = [&] { return randomAngle(0, random); };
  for (int layer = 0; layer < layers; ++layer) {
    for (int q = 0; q < qubits; ++q)
      q % 3 == 0 ? circuit.add("ry", {q}, {any()}) : circuit.add("u3", {q}, {any(), any(), any()});
    const std::vector<int> order = random.permutation(qubits);
    for (int at = 1; at < qubits; at += 2) circuit.add("cz", {order[at - 1], order[at]});
  }
  return circuit;
}

Circuit randomStructuredCircuit(int qubits, int pieces, int parameters, Random& random) {
  Circuit circuit(qubits);
  for (int i = 0; i < parameters; ++i) circuit.addParameter("p" + std::to_string(i));
  PieceWriter writer(circuit, random);
  for (int i = 0; i < pieces; ++i) writer.addPiece();
  return circuit;
}

}  // namespace paddle
