#include "paddle_like/acro/StatementQueue.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace acro {

size_t StatementQueue::numberOf(const Operand& operand) {
  for (size_t number = 0; number < known_.size(); ++number) {
    const paddle::Array& other = known_[number].operand.array;
    if (other.data() == operand.array.data() && other.shape() == operand.array.shape())
      return number;
  }
  known_.push_back({operand});
  return known_.size() - 1;
}

void StatementQueue::add(const paddle::contract::Statement& statement, const Operand& out,
                         const std::vector<Operand>& inputs) {
  const size_t assigned = numberOf(out);
  text_ += fmt::format("T{}_{} {}=", assigned, fmt::join(statement.output.labels, "_"),
                       statement.negate       ? "-"
                       : statement.accumulate ? "+"
                                              : "");
  for (size_t i = 0; i < inputs.size(); ++i) {
    const size_t number = numberOf(inputs[i]);
    text_ += fmt::format(" T{}_{}", number, fmt::join(statement.inputs[i].labels, "_"));
    if (!known_[number].output) inputs_.addArg(inputs[i].array);
  }
  text_ += "; ";
  ++statements_;
  std::optional<int64_t>& output = known_[assigned].output;
  if (!output) {
    output = static_cast<int64_t>(outputs_.size());
    scratch_.push_back(*output);
    outputs_.addArg(out.array, paddle::ASSIGN_TO);
  }
  // Two tensors may borrow one piece of memory, and only one of them be scratch.
  if (!out.scratch)
    scratch_.erase(std::remove(scratch_.begin(), scratch_.end(), *output), scratch_.end());
}

void StatementQueue::run(paddle::FunctionBase& contract, bool isLast) const {
  if (statements_ == 0) return;
  contract.init(paddle::FuncConfig()
                    .set("expr", text_)
                    .set("scratch", isLast ? scratch_ : std::vector<int64_t>()));
  contract.calc(inputs_, outputs_);
}

}  // namespace acro
