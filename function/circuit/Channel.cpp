#include "paddle/function/circuit/Channel.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "paddle/function/circuit/DenseMatrix.h"
#include "paddle/function/gates/GateOp.h"
#include "paddle/math/base/Arithmetic.h"
#include "paddle/math/base/Bits.h"
#include "paddle/math/base/Fail.h"

namespace paddle {
namespace {

using Matrix = Channel::Matrix;

// Above what typing eight digits loses, and the tolerance that Qiskit has.
constexpr double kTraceTolerance = 1e-7;
// The most numbers in all of a channel's operators together.
constexpr size_t kMaxEntries = size_t{1} << 24;

void checkProbability(const char* name, double value) {
  if (!(value >= 0 && value <= 1 + 1e-12)) fail("{} is {}, but must be from 0 to 1", name, value);
}

int checkedQubits(const std::vector<Matrix>& operators) {
  if (operators.empty()) fail("a channel needs a Kraus operator");
  const size_t size = operators[0].size();
  const int qubits = size > 0 ? lowestBit(size) / 2 : 0;
  Matrix sum(size);
  for (const Matrix& matrix : operators) {
    if (qubits < 1 || qubits > kMaxGateTargets || matrix.size() != bit(2 * qubits)) {
      fail("Kraus operators need 4^k numbers each, for k of 1 to {} qubits, but one has {}",
           kMaxGateTargets, matrix.size());
    }
    if (!std::all_of(matrix.begin(), matrix.end(), isFinite))
      fail("a Kraus operator has an entry that is not finite");
    const Matrix part = dense::gram(matrix);
    for (size_t at = 0; at < size; ++at) sum[at] += part[at];
  }
  if (const double distance = dense::distanceFromMultiple(sum, 1); !(distance <= kTraceTolerance)) {
    fail(
        "the channel does not preserve the trace: the sum of adjoint(K) K over its Kraus operators "
        "differs from the identity by {:.3g}",
        distance);
  }
  return qubits;
}

double weightOf(const Matrix& matrix) {
  double sum = 0;
  for (const complex128 entry : matrix) sum += std::norm(entry);
  return sum / static_cast<double>(dense::sideOf(matrix));
}

bool isScaledUnitary(const Matrix& matrix) {
  return dense::distanceFromMultiple(dense::gram(matrix), weightOf(matrix)) <=
         1e-14 * weightOf(matrix);
}

// The eigenvectors of the Choi matrix: the fewest operators, of which the first has most weight.
std::vector<Matrix> canonical(const std::vector<Matrix>& operators) {
  const size_t size = operators[0].size();
  Matrix choi(size * size);
  for (const Matrix& matrix : operators) {
    for (size_t row = 0; row < size; ++row) {
      if (matrix[row] == 0.0) continue;
      for (size_t column = 0; column < size; ++column)
        choi[row * size + column] += times(matrix[row], std::conj(matrix[column]));
    }
  }
  const std::vector<double> values = dense::diagonalize(choi);
  std::vector<Matrix> result;
  for (size_t k = 0; k < size; ++k) {
    const complex128* vector = &choi[k * size];
    if (values[k] > 1e-15)
      result.push_back(dense::scaled({vector, vector + size}, std::sqrt(values[k])));
  }
  return result;
}

}  // namespace

Channel::Channel(std::vector<Matrix> operators) {
  Data data{checkedQubits(operators)};
  operators.erase(std::remove_if(operators.begin(), operators.end(),
                                 [](const Matrix& matrix) { return weightOf(matrix) == 0; }),
                  operators.end());
  const bool unitary = std::all_of(operators.begin(), operators.end(), isScaledUnitary);
  if (!unitary && data.qubits <= 3 && operators.size() > operators[0].size())
    operators = canonical(operators);
  std::vector<std::pair<double, size_t>> order;
  order.reserve(operators.size());
  for (const Matrix& matrix : operators) order.emplace_back(-weightOf(matrix), order.size());
  std::sort(order.begin(), order.end());
  for (const auto& [weight, index] : order) {
    data.operators.push_back(std::move(operators[index]));
    if (unitary) data.probabilities.push_back(-weight);
  }
  if (unitary) {
    const double sum = std::accumulate(data.probabilities.begin(), data.probabilities.end(), 0.0);
    for (double& probability : data.probabilities) probability /= sum;
    data.sure = data.probabilities[0];
  } else {
    Matrix first = dense::gram(data.operators[0]);
    data.sure = std::max(0.0, dense::diagonalize(first)[0] - 100 * kTraceTolerance);
  }
  data_ = std::make_shared<Data>(std::move(data));
}

Channel Channel::mixture(const std::vector<std::pair<double, Channel>>& parts) {
  std::vector<Matrix> operators;
  for (const auto& [probability, channel] : parts) {
    checkProbability("a probability", probability);
    for (const Matrix& matrix : channel.operators())
      operators.push_back(dense::scaled(matrix, std::sqrt(probability)));
  }
  return Channel(std::move(operators));
}

Channel Channel::pauli(const std::map<std::string, double>& probabilities) {
  const size_t qubits = probabilities.empty() ? 1 : probabilities.begin()->first.size();
  std::vector<Matrix> operators;
  double errors = 0;
  for (const auto& [letters, probability] : probabilities) {
    if (letters.size() != qubits || qubits < 1 || qubits > kMaxGateTargets ||
        letters.find_first_not_of("IXYZ") != std::string::npos) {
      fail(
          "Pauli errors need 1 to {} of the letters I, X, Y and Z, as many in each, but one is "
          "{:?}",
          kMaxGateTargets, letters);
    }
    checkProbability("a probability", probability);
    operators.push_back(dense::scaled(dense::pauli(letters), std::sqrt(probability)));
    errors += probability;
  }
  checkProbability("the sum of the probabilities", errors);
  operators.push_back(dense::scaled(dense::identity(static_cast<int>(qubits)),
                                    std::sqrt(std::max(0.0, 1 - errors))));
  return Channel(std::move(operators));
}

Channel Channel::depolarizing(double strength, int qubits) {
  if (qubits < 1 || qubits > kMaxGateTargets)
    fail("a channel acts on 1 to {} qubits, not {}", kMaxGateTargets, qubits);
  std::map<std::string, double> probabilities;
  for (uint64_t code = 1; code < bit(2 * qubits); ++code) {
    std::string letters;
    for (int qubit = 0; qubit < qubits; ++qubit) letters += "IXYZ"[code >> 2 * qubit & 3];
    probabilities[letters] = std::ldexp(strength, -2 * qubits);
  }
  return pauli(probabilities);
}

Channel Channel::amplitudeDamping(double gamma, double excited) {
  checkProbability("the damping", gamma);
  checkProbability("the excited population", excited);
  const double stays = std::sqrt(std::max(0.0, 1 - gamma));
  const double down = std::sqrt(std::max(0.0, 1 - excited));
  const double up = std::sqrt(excited);
  return Channel({{down, 0, 0, down * stays},
                  {0, down * std::sqrt(gamma), 0, 0},
                  {up * stays, 0, 0, up},
                  {0, 0, up * std::sqrt(gamma), 0}});
}

Channel Channel::phaseDamping(double lambda) {
  checkProbability("the damping", lambda);
  return pauli({{"Z", (1 - std::sqrt(std::max(0.0, 1 - lambda))) / 2}});
}

Channel Channel::thermalRelaxation(double t1, double t2, double time, double excited) {
  if (!(t1 > 0 && t2 > 0 && t2 <= 2 * t1 * (1 + 1e-12) && time >= 0 && std::isfinite(time))) {
    fail(
        "relaxation needs 0 < T2 <= 2 T1 and a time that is not negative, but has T1 = {}, "
        "T2 = {} and the time {}",
        t1, t2, time);
  }
  // The decay itself takes away coherence at half its own rate.
  const double dephasing = std::max(0.0, time / t2 - time / (2 * t1));
  return Channel(canonical(amplitudeDamping(-std::expm1(-time / t1), excited)
                               .then(pauli({{"Z", -std::expm1(-dephasing) / 2}}), {0})
                               .operators()));
}

Channel Channel::resetError(double toZero, double toOne) {
  checkProbability("the sum of the probabilities", toZero + toOne);
  return mixture({{std::max(0.0, 1 - toZero - toOne), Channel({dense::identity(1)})},
                  {toZero, amplitudeDamping(1, 0)},
                  {toOne, amplitudeDamping(1, 1)}});
}

Channel Channel::then(const Channel& next, const std::vector<int>& qubits) const {
  const auto isOwn = [&](int qubit) { return qubit >= 0 && qubit < this->qubits(); };
  if (qubits.size() != static_cast<size_t>(next.qubits()) ||
      !std::all_of(qubits.begin(), qubits.end(), isOwn) ||
      countBits(maskOf(qubits)) != next.qubits()) {
    fail("a channel on {} qubits needs as many different ones of the {} that it follows on",
         next.qubits(), this->qubits());
  }
  if (operators().size() * next.operators().size() * operators()[0].size() > kMaxEntries)
    fail("a channel's Kraus operators may have {} numbers in all", kMaxEntries);
  std::vector<Matrix> products;
  for (const Matrix& second : next.operators()) {
    for (const Matrix& first : operators())
      dense::apply(second, qubits, 0, products.emplace_back(first));
  }
  return Channel(std::move(products));
}

}  // namespace paddle
