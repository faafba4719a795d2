// Index expressions as they are written, in NumPy's notation or Acrotensor's.
#pragma once

#include <string>
#include <vector>

namespace paddle::contract {

constexpr size_t kMaxOperands = 32;
constexpr size_t kMaxStatements = 256;
constexpr const char* kEllipsis = "...";

struct Term {
  /// Empty in NumPy's notation.
  std::string name;
  /// At most one is `kEllipsis`.
  std::vector<std::string> labels;
};

struct Statement {
  Term output;
  std::vector<Term> inputs;
  bool accumulate = false;
  bool negate = false;
};

struct Notation {
  std::vector<Statement> statements;
  /// Whether an extent of 1 stretches to match any other.
  bool stretches = false;
};

/// Text with an = or an underscore is Acrotensor's. An error points at the character.
Notation parseNotation(const std::string& text);
Notation parseAcrotensor(const std::string& text);

}  // namespace paddle::contract
