// The types and values of OpenQASM 3. A value is a Formula, which is a constant as long as it does
// not depend on a measurement, so the reader and a shot compute alike.
#pragma once

#include <memory>
#include <optional>

#include "paddle/function/circuit/Formula.h"
#include "paddle/function/circuit/qasm/Lexer.h"

namespace paddle::qasm {

struct Type {
  /// A complex number is two real ones, and so is a duration: its seconds, and its multiple of dt.
  enum Kind { kVoid, kBool, kBits, kInt, kUint, kAngle, kReal, kComplex, kDuration, kQubits };

  Kind kind = kVoid;
  /// The bits of one element, or the number of qubits.
  size_t width = 0;
  /// Whether it is a register of bits or qubits, and not one of its elements.
  bool whole = false;
  /// Whether a real number is rounded to single precision.
  bool single = false;
  /// An array's extents.
  std::vector<size_t> dims;

  size_t bits() const;
  bool isInteger() const { return kind >= kBool && kind <= kUint && dims.empty(); }
  std::string name() const;
};

/// Qubits that an index may choose, and when it does.
struct QubitChoice {
  Formula when{1};
  std::vector<size_t> qubits;
};
/// There is one, unless an index depends on a measurement.
using QubitChoices = std::vector<QubitChoice>;

struct Value {
  Value(Type own = {}, Formula content = Formula(), std::optional<Angle> angle = {},
        std::shared_ptr<const QubitChoices> choices = nullptr)
      : type(std::move(own)),
        bits(std::move(content)),
        symbolic(std::move(angle)),
        qubits(std::move(choices)) {}

  Type type;
  Formula bits;
  /// Set instead of `bits` for a real number that depends on parameters alone.
  std::optional<Angle> symbolic;
  std::shared_ptr<const QubitChoices> qubits;
  /// Whether it is made of integer literals, which have no width of their own.
  bool literal = false;
  /// Whether a sum of it and a literal wraps around, as for a register, or for a cast to uint[n].
  bool wraps = false;

  static Value boolean(Formula bit) { return {{Type::kBool, 1}, std::move(bit)}; }
  static Value integer(int64_t number) { return {{Type::kInt, 64}, Formula(number, 64)}; }
  static Value real(const Angle& angle);
  static Value pair(Type::Kind kind, const Formula& first, const Formula& second);
  static Value ofQubits(std::vector<size_t> qubits, bool whole);
  static Value ofLiteral(const Token& token);

  bool isConstant() const { return !symbolic && !qubits && bits.isConstant(); }
  Formula formula() const { return symbolic ? Formula::of(*symbolic) : bits; }
  /// Of a real number that no measurement decides.
  std::optional<Angle> angle() const;
  /// One of the two real numbers of a complex number or a duration.
  Formula part(int which) const;
};

/// `size` bits from `first` on.
Formula slice(const Formula& bits, const Formula& first, size_t size);
/// The first part is the lowest.
Formula join(const std::vector<Formula>& parts);

/// As a cast converts it. Throws if there is no such cast.
Value convert(const Value& value, const Type& type);
Value toReal(const Value& value);
Formula truthOf(const Value& value);
/// As a signed number of 64 bits.
Formula wordOf(const Value& value);

// Operators.cpp. Each throws for types that it does not take.
Value applyUnary(std::string_view sign, const Value& x);
Value applyBinary(std::string_view sign, const Value& x, const Value& y);

// MathFunctions.cpp
std::optional<Value> constantNamed(std::string_view name, int version);
/// Empty if there is no such function.
std::optional<Value> applyFunction(std::string_view name, const std::vector<Value>& arguments,
                                   int version);

}  // namespace paddle::qasm
