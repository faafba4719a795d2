#include "paddle/function/map/text/Operation.h"

#include <algorithm>
#include <cctype>

namespace paddle::map {
namespace {

using O = Operation;
constexpr Kind kBool = Kind::kBool;
constexpr Kind kInteger = Kind::kInteger;
constexpr Kind kReal = Kind::kReal;
constexpr Kind kComplex = Kind::kComplex;

constexpr Operation analytic(const char* name, Op op) {
  return {name, op, 1, O::kToFloat, kReal, kComplex};
}
constexpr Operation onReals(const char* name, Op op, size_t arity) {
  return {name, op, arity, O::kToFloat, kReal, kReal};
}

// The types are those of NumPy's function of the same name. C's name comes before any other.
constexpr Operation kOperations[] = {
    {"pow", Op::kPower, 2, O::kBoolToInt8, kInteger, kComplex},
    {"power", Op::kPower, 2, O::kBoolToInt8, kInteger, kComplex},
    {"**", Op::kPower, 2, O::kBoolToInt8, kInteger, kComplex},
    {"+", Op::kAdd, 2, O::kAsItIs, kBool, kComplex},
    {"-", Op::kSubtract, 2, O::kAsItIs, kInteger, kComplex},
    {"*", Op::kMultiply, 2, O::kAsItIs, kBool, kComplex},
    {"/", Op::kDivide, 2, O::kIntegerToDouble, kReal, kComplex},
    {"//", Op::kFloorDivide, 2, O::kBoolToInt8, kInteger, kReal},
    {"%", Op::kRemainder, 2, O::kBoolToInt8, kInteger, kReal},
    {"+x", Op::kPositive, 1, O::kAsItIs, kInteger, kComplex},
    {"-x", Op::kNegative, 1, O::kAsItIs, kInteger, kComplex},
    {"~x", Op::kInvert, 1, O::kAsItIs, kBool, kInteger},
    {"&", Op::kAnd, 2, O::kAsItIs, kBool, kInteger},
    {"|", Op::kOr, 2, O::kAsItIs, kBool, kInteger},
    {"^", Op::kXor, 2, O::kAsItIs, kBool, kInteger},
    {"<<", Op::kShiftLeft, 2, O::kBoolToInt8, kInteger, kInteger},
    {">>", Op::kShiftRight, 2, O::kBoolToInt8, kInteger, kInteger},
    {"==", Op::kEqual, 2, O::kAsItIs, kBool, kComplex, O::kTruth},
    {"!=", Op::kNotEqual, 2, O::kAsItIs, kBool, kComplex, O::kTruth},
    {"<", Op::kLess, 2, O::kAsItIs, kBool, kReal, O::kTruth},
    {"<=", Op::kLessEqual, 2, O::kAsItIs, kBool, kReal, O::kTruth},
    {">", Op::kGreater, 2, O::kAsItIs, kBool, kReal, O::kTruth},
    {">=", Op::kGreaterEqual, 2, O::kAsItIs, kBool, kReal, O::kTruth},
    {"sum", Op::kSum, 1, O::kAsItIs, kBool, kComplex},
    {"max", Op::kMax, 1, O::kAsItIs, kBool, kReal},
    {"min", Op::kMin, 1, O::kAsItIs, kBool, kReal},
    {"where", Op::kWhere, 3, O::kAsItIs, kBool, kComplex},
    {"minimum", Op::kMinimum, 2, O::kAsItIs, kBool, kReal},
    {"maximum", Op::kMaximum, 2, O::kAsItIs, kBool, kReal},
    {"clip", Op::kClip, 3, O::kAsItIs, kBool, kReal},
    {"fmod", Op::kFmod, 2, O::kBoolToInt8, kInteger, kReal},
    {"square", Op::kSquare, 1, O::kBoolToInt8, kInteger, kComplex},
    {"sign", Op::kSign, 1, O::kAsItIs, kInteger, kComplex},
    {"abs", Op::kAbs, 1, O::kAsItIs, kBool, kComplex, O::kPart},
    {"absolute", Op::kAbs, 1, O::kAsItIs, kBool, kComplex, O::kPart},
    {"abs2", Op::kAbs2, 1, O::kAsItIs, kBool, kComplex, O::kPart},
    {"real", Op::kReal, 1, O::kAsItIs, kBool, kComplex, O::kPart},
    {"imag", Op::kImag, 1, O::kAsItIs, kBool, kComplex, O::kPart},
    {"angle", Op::kAngle, 1, O::kToFloat, kReal, kComplex, O::kPart},
    {"conj", Op::kConj, 1, O::kBoolToInt8, kInteger, kComplex},
    {"conjugate", Op::kConj, 1, O::kBoolToInt8, kInteger, kComplex},
    {"complex", Op::kComplex, 2, O::kToFloat, kReal, kReal, O::kPair},
    {"floor", Op::kFloor, 1, O::kAsItIs, kBool, kReal},
    {"ceil", Op::kCeil, 1, O::kAsItIs, kBool, kReal},
    {"trunc", Op::kTrunc, 1, O::kAsItIs, kBool, kReal},
    {"round", Op::kRint, 1, O::kAsItIs, kInteger, kComplex},
    {"isnan", Op::kIsNan, 1, O::kAsItIs, kBool, kComplex, O::kTruth},
    {"isinf", Op::kIsInf, 1, O::kAsItIs, kBool, kComplex, O::kTruth},
    {"isfinite", Op::kIsFinite, 1, O::kAsItIs, kBool, kComplex, O::kTruth},
    {"logical_and", Op::kAnd, 2, O::kToBool, kBool, kBool},
    {"logical_or", Op::kOr, 2, O::kToBool, kBool, kBool},
    {"logical_xor", Op::kXor, 2, O::kToBool, kBool, kBool},
    {"logical_not", Op::kInvert, 1, O::kToBool, kBool, kBool},
    analytic("rint", Op::kRint),
    analytic("sqrt", Op::kSqrt),
    analytic("exp", Op::kExp),
    analytic("exp2", Op::kExp2),
    analytic("expm1", Op::kExpm1),
    analytic("log", Op::kLog),
    analytic("log2", Op::kLog2),
    analytic("log10", Op::kLog10),
    analytic("log1p", Op::kLog1p),
    analytic("sin", Op::kSin),
    analytic("cos", Op::kCos),
    analytic("tan", Op::kTan),
    analytic("asin", Op::kAsin),
    analytic("acos", Op::kAcos),
    analytic("atan", Op::kAtan),
    analytic("sinh", Op::kSinh),
    analytic("cosh", Op::kCosh),
    analytic("tanh", Op::kTanh),
    analytic("asinh", Op::kAsinh),
    analytic("acosh", Op::kAcosh),
    analytic("atanh", Op::kAtanh),
    analytic("arcsin", Op::kAsin),
    analytic("arccos", Op::kAcos),
    analytic("arctan", Op::kAtan),
    analytic("arcsinh", Op::kAsinh),
    analytic("arccosh", Op::kAcosh),
    analytic("arctanh", Op::kAtanh),
    onReals("cbrt", Op::kCbrt, 1),
    onReals("erf", Op::kErf, 1),
    onReals("erfc", Op::kErfc, 1),
    onReals("atan2", Op::kAtan2, 2),
    onReals("arctan2", Op::kAtan2, 2),
    onReals("hypot", Op::kHypot, 2),
    onReals("copysign", Op::kCopysign, 2),
};

}  // namespace

const Operation* findOperation(const std::string& name) {
  for (const Operation& operation : kOperations) {
    if (name == operation.name) return &operation;
  }
  return nullptr;
}

std::vector<std::string> functionNames() {
  std::vector<std::string> names;
  for (const Operation& operation : kOperations) {
    if (std::isalpha(operation.name[0]) != 0) names.emplace_back(operation.name);
  }
  return names;
}

const char* libraryName(Op op) {
  const auto matches = [op](const Operation& operation) { return operation.op == op; };
  return std::find_if(std::begin(kOperations), std::end(kOperations), matches)->name;
}

}  // namespace paddle::map
