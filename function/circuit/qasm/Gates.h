// The gates that a file can call.
#pragma once

#include <deque>
#include <unordered_map>

#include "paddle/function/circuit/StandardGates.h"
#include "paddle/function/circuit/qasm/Syntax.h"

namespace paddle::qasm {

/// A standard gate, a vendor's, one of the file's own, or an opaque one.
struct GateDefinition {
  std::string_view name;
  size_t angles = 0;
  size_t qubits = 0;
  const StandardGate* standard = nullptr;
  /// The statement that defines it, unless it is standard.
  const Statement* source = nullptr;
  /// Whether the user put it together, so that noise attaches to its parts.
  bool isComposite = false;
  /// About how many calls expanding it takes, so that a file can be refused before any is made.
  double work = 1;
  int depth = 0;
};

class Gates {
 public:
  explicit Gates(Dialect& dialect) : dialect_(dialect) {}

  /// Returns false unless it is a file of gates that we have built in.
  bool include(const Token& file, std::string_view name);
  /// Whether the name of a gate can be nothing else's.
  bool reserves(std::string_view name) const;
  bool isOwn(std::string_view name) const { return own_.count(name) > 0; }

  void define(Statement statement);
  const GateDefinition& find(const Token& name);

 private:
  using Table = std::unordered_map<std::string_view, GateDefinition>;

  void define(Statement statement, Table& table);
  void resolve(Statement& statement, const Statement& gate, GateDefinition& into, bool inLibrary);
  void load(const std::string& library);
  const GateDefinition* findStandard(std::string_view name);

  Dialect& dialect_;
  bool hasStandard_ = false;
  Table own_;
  Table vendor_;
  Table standard_;
  std::deque<Statement> statements_;
  std::deque<Source> libraries_;
};

/// Throws unless a call has the numbers of angles and qubits that its gate takes.
void checkCounts(const Token& name, const GateDefinition& gate, size_t angles, size_t qubits,
                 size_t controls);

}  // namespace paddle::qasm
