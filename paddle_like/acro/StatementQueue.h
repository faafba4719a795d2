// Joins statements into one call of Contract, naming each tensor by its memory and shape.
#pragma once

#include "paddle/function/Function.h"
#include "paddle/function/contract/Notation.h"

namespace acro {

class StatementQueue {
 public:
  struct Operand {
    paddle::Array array;
    /// Keeps the memory alive until the call.
    std::shared_ptr<void> owner;
    bool scratch;
  };

  size_t size() const { return statements_; }
  void add(const paddle::contract::Statement& statement, const Operand& out,
           const std::vector<Operand>& inputs);
  /// Unless `isLast`, scratch tensors are written too, since more statements may read them.
  void run(paddle::FunctionBase& contract, bool isLast) const;

 private:
  struct Known {
    Operand operand;
    /// Its place among the outputs, once a statement has assigned it.
    std::optional<int64_t> output;
  };

  size_t numberOf(const Operand& operand);

  std::vector<Known> known_;
  size_t statements_ = 0;
  std::string text_;
  paddle::BufferArgs inputs_;
  paddle::BufferArgs outputs_;
  std::vector<int64_t> scratch_;
};

}  // namespace acro
