// Map's statements as they are written, before any array is known.
#pragma once

#include <set>

#include "paddle/function/map/text/Number.h"

namespace paddle::map {

/// A name, a number, or an operation on earlier terms.
struct Term {
  Op op;
  /// Where it stands in the text, in bytes.
  size_t place;
  /// Null for a name, a number and a cast.
  const Operation* operation = nullptr;
  std::vector<int> args;
  bool isOperator = false;
  /// Of a name, its index in `Syntax::names`.
  int name = -1;
  Number number;
  /// Of a cast.
  ValueType type = VALUE_TYPE_FLOAT;
  /// Of a reduction. Without axes it takes them all.
  std::optional<std::vector<int64_t>> axes;
  bool keepsDims = false;
};

/// Its terms follow those of the statement before it, and the last is its value. `x += y` stands as
/// `x = x + y`.
struct Statement {
  int name;
  int value;
  size_t place;
  bool isUpdate;
};

struct Name {
  std::string text;
  /// Of its first use.
  size_t place;
  bool isAssigned = false;
  /// Whether it is read before any assignment.
  bool isRead = false;

  bool isTemporary() const { return text[0] == '_' && !isRead; }
};

struct Syntax {
  std::string text;
  std::vector<Term> terms;
  std::vector<Statement> statements;
  /// In order of first use.
  std::vector<Name> names;

  /// Throws, and shows the line with a mark under `place`.
  [[noreturn]] void refuse(size_t place, const std::string& message) const;
};

Syntax parse(const std::string& text);

/// The names of a call's arguments, in order, as indices into `Syntax::names`.
struct Roles {
  std::vector<int> inputs, outputs;
};

/// `numbers` has the names that stand for numbers, which are no arguments.
Roles rolesOf(const Syntax& syntax, const std::set<std::string>& numbers);

/// The value of pi, inf or nan.
std::optional<Number> builtinNumber(const std::string& name);

/// For each term, its value if it is made of numbers and operators alone.
using Numbers = std::vector<std::optional<Number>>;
Numbers foldNumbers(const Syntax& syntax, const std::map<std::string, Number>& given);

}  // namespace paddle::map
