#include "paddle/function/circuit/RandomCircuit.h"

#include <algorithm>
#include <numeric>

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

}  // namespace paddle
