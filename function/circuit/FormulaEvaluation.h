// Bits in memory, and the value of a narrow Formula, for the host and for GPU kernels.
#pragma once

#include "paddle/function/circuit/AngleEvaluation.h"
#include "paddle/function/circuit/Formula.h"
#include "paddle/math/base/Bits.h"

namespace paddle {

constexpr int kMaxFormulaDepth = 32;

PADDLE_HOST_DEVICE inline size_t wordsFor(size_t bits) { return (bits + 63) / 64; }

PADDLE_HOST_DEVICE inline uint64_t cutTo(uint64_t value, size_t size) {
  return size >= 64 ? value : value & ((uint64_t{1} << size) - 1);
}

/// Up to 64 bits, like `writeBits`.
PADDLE_HOST_DEVICE inline uint64_t readBits(const uint64_t* words, size_t first, size_t size) {
  if (size == 0) return 0;
  const size_t shift = first % 64;
  const uint64_t high = shift + size > 64 ? words[first / 64 + 1] << (64 - shift) : 0;
  return cutTo(words[first / 64] >> shift | high, size);
}

PADDLE_HOST_DEVICE inline void writeBits(uint64_t* words, size_t first, size_t size,
                                         uint64_t value) {
  if (size == 0) return;
  const size_t shift = first % 64;
  const uint64_t change = readBits(words, first, size) ^ cutTo(value, size);
  words[first / 64] ^= change << shift;
  if (shift + size > 64) words[first / 64 + 1] ^= change >> (64 - shift);
}

/// Any number of bits.
inline void copyBits(const BitWords& from, size_t first, size_t size, BitWords& to, size_t at) {
  for (size_t done = 0; done < size; done += 64) {
    const size_t part = size - done < 64 ? size - done : 64;
    writeBits(to.data(), at + done, part, readBits(from.data(), first + done, part));
  }
}

PADDLE_HOST_DEVICE inline double realOf(uint64_t bits) { return sameBits<double>(bits); }
PADDLE_HOST_DEVICE inline uint64_t bitsOf(double real) { return sameBits<uint64_t>(real); }

PADDLE_HOST_DEVICE inline uint64_t divideWords(const FormulaOp& op, uint64_t x, uint64_t y) {
  if (y == 0) return 0;
  const bool negativeX = op.value == 1 && x >> 63 != 0;
  const bool negativeY = op.value == 1 && y >> 63 != 0;
  x = negativeX ? -x : x;
  y = negativeY ? -y : y;
  if (op.kind == FormulaOp::kModulo) return negativeX ? -(x % y) : x % y;
  return negativeX != negativeY ? -(x / y) : x / y;
}

/// An operation from kNot on, before its result is cut.
PADDLE_HOST_DEVICE inline uint64_t applyNarrow(const FormulaOp& op, uint64_t x, uint64_t y) {
  uint64_t result = 0;
  switch (op.kind) {
    case FormulaOp::kNot:
      return x == 0 ? 1 : 0;
    case FormulaOp::kInvert:
      return ~x;
    case FormulaOp::kExtendSign:
      return op.value > 0 && x >> (op.value - 1) != 0 ? x | ~cutTo(~uint64_t{0}, op.value) : x;
    case FormulaOp::kCountOnes:
      for (; x != 0; x &= x - 1) ++result;
      return result;
    case FormulaOp::kToReal:
      return bitsOf(op.value == 1 ? static_cast<double>(static_cast<int64_t>(x))
                                  : static_cast<double>(x));
    case FormulaOp::kToInteger: {
      const double size = fmod(fabs(realOf(x)), 0x1p64);
      result = size < 0x1p64 ? static_cast<uint64_t>(size) : 0;
      return realOf(x) < 0 ? -result : result;
    }
    case FormulaOp::kToSingle:
      return bitsOf(static_cast<float>(realOf(x)));
    case FormulaOp::kFloor:
      return bitsOf(floor(realOf(x)));
    case FormulaOp::kRealFunction:
    case FormulaOp::kRealOperation:
      return bitsOf(applyAngleOp(static_cast<AngleOp::Kind>(op.value), realOf(x), realOf(y)));
    case FormulaOp::kJoin:
      return op.value < 64 ? x | y << op.value : x;
    case FormulaOp::kOr:
      return x != 0 || y != 0 ? 1 : 0;
    case FormulaOp::kAnd:
      return x != 0 && y != 0 ? 1 : 0;
    case FormulaOp::kBitOr:
      return x | y;
    case FormulaOp::kBitXor:
      return x ^ y;
    case FormulaOp::kBitAnd:
      return x & y;
    case FormulaOp::kEqual:
      return x == y ? 1 : 0;
    case FormulaOp::kLess:
      return x < y ? 1 : 0;
    case FormulaOp::kShiftLeft:
      return y < 64 ? x << y : 0;
    case FormulaOp::kShiftRight:
      return y < 64 ? x >> y : 0;
    case FormulaOp::kAdd:
      return x + y;
    case FormulaOp::kSubtract:
      return x - y;
    case FormulaOp::kMultiply:
      return x * y;
    case FormulaOp::kDivide:
    case FormulaOp::kModulo:
      return divideWords(op, x, y);
    case FormulaOp::kPower:
      for (result = 1; y != 0; y >>= 1, x *= x) result *= y % 2 == 1 ? x : 1;
      return result;
    case FormulaOp::kRealModulo:
      return bitsOf(fmod(realOf(x), realOf(y)));
    case FormulaOp::kRealLess:
      return realOf(x) < realOf(y) ? 1 : 0;
    case FormulaOp::kRealEqual:
      return realOf(x) == realOf(y) ? 1 : 0;
    default:
      return x;
  }
}

/// Whether `size` bits at `offset` lie within `span`.
PADDLE_HOST_DEVICE inline bool liesWithin(uint64_t offset, size_t size, size_t span) {
  return size <= span && offset <= span - size;
}

PADDLE_HOST_DEVICE inline uint64_t evaluateNarrow(const FormulaOp* op, const FormulaOp* end,
                                                  const uint64_t* memory) {
  uint64_t stack[kMaxFormulaDepth];
  stack[0] = 0;
  int size = 0;
  for (; op != end; ++op) {
    if (op->kind <= FormulaOp::kBits) {
      stack[size++] =
          op->kind == FormulaOp::kBits ? readBits(memory, op->value, op->size) : op->value;
      continue;
    }
    const uint64_t last = stack[size - 1];  // NOLINT(clang-analyzer-*): Formula checks the order
    if (op->kind >= FormulaOp::kJoin) --size;
    if (op->kind != FormulaOp::kLoad) {
      stack[size - 1] = cutTo(applyNarrow(*op, stack[size - 1], last), op->size);
    } else {
      stack[size - 1] =
          liesWithin(last, op->size, op->span) ? readBits(memory, op->value + last, op->size) : 0;
    }
  }
  return stack[0];
}

}  // namespace paddle
