// Index expressions, which also meet operands of their own ranks, and sums of Pauli strings.
#include "paddle/function/contract/Binding.h"
#include "paddle/function/measure/Observables.h"
#include "paddle/tools/fuzz/Fuzz.h"

void readBytes(const std::string& bytes) {
  if (bytes.rfind('P', 0) == 0) {
    paddle::Observables(bytes.substr(1)).passes(62);
    return;
  }
  const paddle::contract::Notation notation = paddle::contract::parseNotation(bytes);
  paddle::BufferArgs inputs;
  for (const paddle::contract::Term& term : notation.statements.at(0).inputs)
    inputs.addArg(paddle::BufferArg(
        paddle::VALUE_TYPE_FLOAT, paddle::TensorShape(std::vector<size_t>(term.labels.size(), 2))));
  outputsFor(notation, inputs);
}
