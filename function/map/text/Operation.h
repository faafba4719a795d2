// The operators and functions of Map's language, and the types that each takes and gives.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace paddle::map {

/// One list serves the text, the typed graph and the lowered code, each of which uses a part of it.
enum class Op : uint8_t {
  // Leaves.
  kName,
  kNumber,
  kLoad,
  kConstant,
  // Changes of type, of shape or of place.
  kCast,
  kNarrow,
  kStretch,
  kHold,
  // Reductions.
  kSum,
  kMax,
  kMin,
  // Arithmetic.
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kFloorDivide,
  kRemainder,
  kFmod,
  kWholePower,
  kPositive,
  kNegative,
  kSquare,
  kSqrt,
  kAbs,
  kAbs2,
  kSign,
  kCopysign,
  kMinimum,
  kMaximum,
  kClip,
  kFloor,
  kCeil,
  kTrunc,
  kRint,
  // Complex numbers.
  kComplex,
  kReal,
  kImag,
  kConj,
  kAngle,
  // Bits and truth.
  kAnd,
  kOr,
  kXor,
  kInvert,
  kShiftLeft,
  kShiftRight,
  kEqual,
  kNotEqual,
  kLess,
  kLessEqual,
  kGreater,
  kGreaterEqual,
  kIsNan,
  kIsInf,
  kIsFinite,
  kWhere,
  // From here on, those of C's mathematical library.
  kPower,
  kAtan2,
  kHypot,
  kCbrt,
  kExp,
  kExp2,
  kExpm1,
  kLog,
  kLog2,
  kLog10,
  kLog1p,
  kSin,
  kCos,
  kTan,
  kAsin,
  kAcos,
  kAtan,
  kSinh,
  kCosh,
  kTanh,
  kAsinh,
  kAcosh,
  kAtanh,
  kErf,
  kErfc,
};

constexpr bool isReduction(Op op) { return op >= Op::kSum && op <= Op::kMin; }
constexpr bool isComparison(Op op) { return op >= Op::kEqual && op <= Op::kGreaterEqual; }
constexpr bool isFromLibrary(Op op) { return op >= Op::kPower; }

/// The kinds of values, in the order in which they promote.
enum class Kind : uint8_t { kBool, kInteger, kReal, kComplex };

/// An operator or a function. Its operands are promoted to one type, which is then lifted.
struct Operation {
  enum Lift : uint8_t {
    kAsItIs,
    kBoolToInt8,
    /// An integer goes to the narrowest floating-point type that holds it.
    kToFloat,
    kIntegerToDouble,
    kToBool,
  };
  enum Result : uint8_t { kSame, kTruth, kPart, kPair };

  const char* name;
  Op op;
  size_t arity;
  Lift lift;
  /// The range of kinds that it takes, once they are lifted.
  Kind least, most;
  Result result = kSame;
};

/// By a function's name or an operator's sign. A prefix is spelled as in "-x". Null if unknown.
const Operation* findOperation(const std::string& name);

/// The functions' names, for a suggestion.
std::vector<std::string> functionNames();

/// The name in C of an operation that `isFromLibrary`.
const char* libraryName(Op op);

}  // namespace paddle::map
