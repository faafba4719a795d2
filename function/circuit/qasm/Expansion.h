#pragma once

#include <deque>
#include <memory>

#include "paddle/function/circuit/Listing.h"
#include "paddle/function/circuit/qasm/GateDefinition.h"

namespace paddle::qasm {

/// Turns a file's calls into the listing's gates. A call that stands for many is held back until
/// all are counted, so that a short file which stands for too many, or whose state cannot fit, is
/// refused at once.
class Expansion {
 public:
  struct Call {
    Token word;
    const GateDefinition* gate;
    std::vector<int> qubits;
    /// The calls of one statement share them.
    std::shared_ptr<const std::vector<Angle>> angles;
    /// The listing's instruction that will hold its gates.
    size_t instruction;
  };

  explicit Expansion(Listing& out) : out_(out) {}

  /// Throws if the file has grown too large. `gate` is null for a measurement or a reset.
  void count(const Token& word, const GateDefinition* gate, size_t repeats);
  /// One of the `repeats` calls of a statement.
  void add(Call call, size_t repeats);
  void finish();

 private:
  void expand(const Call& call);

  Listing& out_;
  std::deque<Call> held_;
  double work_ = 0;
  size_t angleOps_ = 0;
};

}  // namespace paddle::qasm
