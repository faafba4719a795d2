// Classical variables. One is known to the reader until a measurement may affect it. It is then
// settled: it gets a place in the shots' memory, and stays there.
#pragma once

#include "paddle/function/circuit/qasm/Value.h"
#include "paddle/function/circuit/writer/ProgramBuilder.h"

namespace paddle::qasm {

struct Variable {
  size_t size = 0;
  /// Its value until it is settled: `symbolic` if that is set.
  BitWords known;
  std::optional<Angle> symbolic;
  std::optional<size_t> address;
  /// Whether a shot may pass its declaration more or less than once. Otherwise its value can be
  /// in the memory from the start.
  bool needsStore = false;
  /// Whether any statement names it. Shots of a program that uses no register read every qubit.
  bool isUsed = false;
};

/// Some bits of a variable, or without one of the value `source`.
struct Run {
  std::shared_ptr<Variable> variable;
  Formula offset;
  size_t size = 0;
  std::optional<Formula> source;
};

/// What a name, perhaps with indices, stands for. The lowest run comes first.
struct Reference {
  Type type;
  std::vector<Run> runs;
  bool writable = false;

  /// Of a new variable, which is 0.
  static Reference fresh(const Type& type, bool needsStore);
  static Reference of(const Value& value);

  /// Appends the runs of its `size` bits from `first` on.
  void select(size_t first, size_t size, std::vector<Run>& into) const;
};

/// Reads and writes variables, at once or through instructions.
class Memory {
 public:
  explicit Memory(ProgramBuilder& out) : out_(out) {}

  /// Returns its address.
  size_t settle(Variable& variable);
  Value load(const Reference& reference);
  /// The value has the reference's type.
  void store(const Reference& reference, const Value& value);
  /// The same value, which later assignments do not change.
  Formula freeze(const Formula& formula);

 private:
  Formula load(const Run& run);

  ProgramBuilder& out_;
};

}  // namespace paddle::qasm
