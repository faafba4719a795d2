// Amazon Braket's noise and unitaries. In its matrices, the first qubit is the highest bit.
#include <algorithm>

#include "paddle/function/circuit/DenseMatrix.h"
#include "paddle/function/circuit/FormulaEvaluation.h"
#include "paddle/function/circuit/qasm/Reader.h"
#include "paddle/function/gates/GateOp.h"
#include "paddle/math/base/Fail.h"

namespace paddle::qasm {
namespace {

Channel channelNamed(std::string_view name, const std::vector<double>& p) {
  const auto is = [&](std::string_view known, size_t count) {
    if (name == known && p.size() != count)
      fail("{} takes {} numbers, but got {}", name, count, p.size());
    return name == known;
  };
  if (is("bit_flip", 1)) return Channel::pauli({{"X", p[0]}});
  if (is("phase_flip", 1)) return Channel::pauli({{"Z", p[0]}});
  if (is("pauli_channel", 3)) return Channel::pauli({{"X", p[0]}, {"Y", p[1]}, {"Z", p[2]}});
  // Braket gives the probability of any error.
  if (is("depolarizing", 1)) return Channel::depolarizing(p[0] * 4 / 3);
  if (is("two_qubit_depolarizing", 1)) return Channel::depolarizing(p[0] * 16 / 15, 2);
  if (is("two_qubit_dephasing", 1))
    return Channel::pauli({{"IZ", p[0] / 3}, {"ZI", p[0] / 3}, {"ZZ", p[0] / 3}});
  if (is("amplitude_damping", 1)) return Channel::amplitudeDamping(p[0]);
  if (is("generalized_amplitude_damping", 2)) return Channel::amplitudeDamping(p[0], 1 - p[1]);
  if (is("phase_damping", 1)) return Channel::phaseDamping(p[0]);
  fail("the noise {} is not supported", name);
}

}  // namespace

std::vector<complex128> Reader::matrixOf(const Expression& rows) {
  std::vector<complex128> matrix;
  for (const Expression& row : rows.items) {
    if (rows.kind != Expression::kList || row.kind != Expression::kList ||
        row.items.size() != rows.items.size())
      row.token.refuse("a square matrix is needed");
    for (const Expression& entry : row.items) {
      const Value value = convert(evaluate(entry), {Type::kComplex, 128});
      if (!value.isConstant()) entry.token.refuse("a matrix needs constants");
      matrix.emplace_back(realOf(value.part(0).number()), realOf(value.part(1).number()));
    }
  }
  return matrix;
}

void Reader::runPragma(const Statement& statement) {
  const Token& name = statement.name;
  const Setting inside(inAngle_, true);
  std::vector<Channel::Matrix> matrices;
  std::vector<double> numbers;
  for (const Expression& item : statement.items) {
    if (name.isOneOf({"unitary", "kraus"})) {
      matrices.push_back(matrixOf(item));
      continue;
    }
    const Value number = toReal(evaluate(item));
    if (!number.isConstant()) item.token.refuse("noise needs constants");
    numbers.push_back(realOf(number.bits.number()));
  }
  std::vector<Value> operands;
  for (auto operand = statement.operands.rbegin(); operand != statement.operands.rend(); ++operand)
    operands.push_back(qubitsOf(*operand));
  if (name.text == "unitary") {
    if (matrices.size() != 1 || operands.size() > kMaxGateTargets ||
        matrices[0].size() != size_t{1} << 2 * operands.size())
      fail("unitary takes one matrix with a row for each value of its 1 to {} qubits",
           kMaxGateTargets);
    if (!(dense::distanceFromMultiple(dense::gram(matrices[0]), 1) < 1e-5))
      fail("the matrix is not unitary");
    return forEachUse(name, operands, [&](const std::vector<size_t>& qubits, size_t) {
      out_.addMatrix(matrices[0], qubits);
      out_.addErrors("unitary", {qubits.rbegin(), qubits.rend()});
    });
  }
  const Channel channel =
      name.text == "kraus" ? Channel(matrices) : channelNamed(name.text, numbers);
  hasChannels_ = true;
  forEachUse(name, operands,
             [&](const std::vector<size_t>& qubits, size_t) { out_.addChannel(channel, qubits); });
}

}  // namespace paddle::qasm
